"""A server as its files configure it. Parts that many servers have alike are shared, so change none."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fabricgen.readback.values import Prefix, Remark

MAIN_TABLE = 254
ALL_PORTS = "*"


class HostRoute(NamedTuple):
    to: Prefix
    via: int
    metric: int
    table: int


class HostRule(NamedTuple):
    """An `ip rule`. A selector that is left out is 0.0.0.0/0."""

    source: Prefix
    to: Prefix
    table: int
    priority: int


@dataclass(slots=True)
class HostInterface:
    """A port, or a bond of `members`. An Ascend port is called `hccn<device>`."""

    name: str
    mtu: int = 1500
    up: bool = True
    addresses: tuple[Prefix, ...] = ()
    routes: tuple[HostRoute, ...] = ()
    rules: tuple[HostRule, ...] = ()
    members: tuple[str, ...] = ()
    bond_mode: str = ""
    hash_policy: str = ""
    monitor_ms: int = 0


@dataclass(slots=True)
class NicPort:
    """What the QoS script sets on a port. None is left at the driver's default.

    `notifies` and `reacts` hold the priorities that send CNPs and that slow down for them. `unserved` holds
    those that the scheduler gives no share, or holds to a rate.
    """

    trusts_dscp: bool = False
    dscp_priority: dict[int, int] = field(default_factory=dict)
    pfc: frozenset[int] = frozenset()
    notifies: frozenset[int] = frozenset()
    reacts: frozenset[int] = frozenset()
    cnp_dscp: int | None = None
    cable_length_m: int | None = None
    pause_enabled: bool = True
    cnp_priority: int | None = None
    unserved: frozenset[int] = frozenset()


@dataclass(slots=True)
class RdmaDevice:
    """`tos` maps each place that sets the ToS byte of RoCE data to its value."""

    tos: dict[str, int] = field(default_factory=dict)
    roce_version: int = 2
    adaptive: bool = False
    dcqcn: bool = False
    cnp_dscp: int | None = None


@dataclass(slots=True)
class NicSettings:
    """`ports` has the one key ALL_PORTS for a tool that sets them all at once. `interfaces` is Ascend's addressing.

    `dcqcn` holds each (parameter, value) that is set anywhere.
    """

    ports: dict[str, NicPort] = field(default_factory=dict)
    rdma: dict[str, RdmaDevice] = field(default_factory=dict)
    dcqcn: set[tuple[str, int]] = field(default_factory=set)
    interfaces: dict[str, HostInterface] = field(default_factory=dict)


@dataclass(slots=True)
class BondArp:
    gateway_mac: str
    bonds: dict[str, list[str]]
    interval_s: float


@dataclass(slots=True)
class Server:
    """`library` is nccl.conf or hccl.env. `units` maps a systemd unit's file to the program that it starts at boot."""

    name: str
    interfaces: dict[str, HostInterface] = field(default_factory=dict)
    nic: NicSettings = field(default_factory=NicSettings)
    sysctl: dict[str, str] = field(default_factory=dict)
    library: dict[str, str] = field(default_factory=dict)
    bond_arp: BondArp | None = None
    units: dict[str, str] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)
