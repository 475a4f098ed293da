"""The sections that give devices their addresses, ASNs and names."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from fabricgen.spec.fabric import SwitchRole
from fabricgen.spec.values import Address, Hostname, Mac, Prefix, Section, matching, parse_asn

NAME_FIELD = re.compile(r"\{(index|role|group|fabric|plane|pod)(?::0?([1-9])d?)?\}")


def _asn_range(value: Any) -> str:
    ends = [parse_asn(part) for part in str(value).split("-", 1)]
    if ends != sorted(ends):
        raise ValueError(f"the range {value} runs backwards. Put the lower ASN first.")
    return "-".join(map(str, ends))


AsnRange = Annotated[str, BeforeValidator(_asn_range), WithJsonSchema({"type": ["string", "number"]})]
HostPattern = Annotated[
    str,
    AfterValidator(
        matching(
            rf"([A-Za-z0-9.-]|{NAME_FIELD.pattern})+",
            "a host name pattern: use letters, digits, hyphens, dots and "
            "{index:03}, {role}, {group}, {fabric}, {plane} or {pod}",
        )
    ),
]
Names = HostPattern | list[Hostname]
UserName = Annotated[str, AfterValidator(matching(r"[A-Za-z_][\w.-]{0,31}", "a user name"))]


class Addressing(Section):
    """IPv4 pools and ASNs."""

    nics: Prefix = "10.128.0.0/11"
    """Pool of the /31s between NICs and switches. Servers route all of it into the fabric."""
    fabric: Prefix = "10.64.0.0/11"
    """Pool of the /31s between switches."""
    loopbacks: Prefix = "10.255.0.0/16"
    """Pool of the loopbacks, which are the router IDs."""
    unnumbered: bool = False
    """Run BGP between switches over IPv6 link-local addresses, with no /31s."""
    asns: dict[SwitchRole, AsnRange] = Field(default_factory=dict)
    """For each role, its first private ASN or a range such as 4200000100-4200000199. asdot is accepted."""
    gateway_mac: Mac = "00:00:5e:00:01:01"
    """The MAC that both switches of a bond answer with."""


class Users(Section):
    """The accounts that Ansible logs in with."""

    sonic: UserName = "admin"
    """On SONiC switches."""
    cumulus: UserName = "cumulus"
    """On Cumulus switches."""
    server: UserName | None = None
    """On servers. Default: ssh's own choice."""


class Management(Section):
    """The out-of-band network."""

    pool: Prefix = "172.30.0.0/16"
    """The management subnet. Switches take its lower half and servers its upper half."""
    gateway: Address | None = None
    """Default: the pool's first address."""
    servers: Prefix | None = None
    """A separate subnet for servers, which leaves all of `pool` to the switches."""
    vrf: bool = False
    """Put SONiC's eth0 in the management VRF. Cumulus always does."""
    users: Users = Users()
    """Login accounts."""


Naming = dict[Literal["server", "odd", "even", "leaf", "spine", "core"], Names]
