"""Who each switch says it is, and what two devices must not share."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.ipv4 import dotted
from fabricgen.plan.intent import Site
from fabricgen.plan.model import Device, Plan
from fabricgen.readback.switch import Switch
from fabricgen.readback.values import Prefix, quoted
from fabricgen.verifier.engine.wiring import Wiring
from fabricgen.verifier.ledger import Ledger


class Claim(NamedTuple):
    """A device's use of a value. `planned` says that the plan gives it that value there."""

    planned: bool
    device: str
    port: str
    file: str


class Claims:
    def __init__(self) -> None:
        self._first: dict[int, Claim] = {}
        self._rest: dict[int, list[Claim]] = defaultdict(list)

    def add(self, value: int, claim: Claim) -> None:
        if self._first.setdefault(value, claim) is not claim:
            self._rest[value].append(claim)

    def shared(self) -> Iterator[tuple[int, list[Claim]]]:
        """Claims that the plan does not make come first."""
        for value, rest in self._rest.items():
            yield value, sorted([self._first[value], *rest], key=lambda claim: claim.planned)


def check_identities(ledger: Ledger, wiring: Wiring, addresses: Claims) -> None:
    """`addresses` already holds the servers'."""
    asns, router_ids = Claims(), Claims()
    for number, (device, switch) in enumerate(zip(wiring.devices, wiring.switches, strict=True)):
        for text in _identity_faults(wiring.plan, device, switch):
            ledger.add("switch-identity", device.name, switch.port_file, text)
        for text in _management_faults(switch):
            ledger.add("management-port", device.name, switch.port_file, text)
        _claim_addresses(wiring, number, addresses)
        if bgp := switch.routing.bgp:
            asns.add(bgp.asn, Claim(bgp.asn == device.asn, device.name, "", switch.routing_file))
            router_id = bgp.router_id or max((address.ip for address in switch.loopbacks), default=0)
            router_ids.add(router_id, Claim(router_id == device.loopback, device.name, "", switch.routing_file))
    for value, claims in addresses.shared():
        # The plan shares an address only as a bond's gateway.
        _duplicate(
            ledger, "duplicate-address", f"the address {dotted(value)}", [c for c in claims if not c.planned], claims
        )
    for value, claims in asns.shared():
        _duplicate(ledger, "duplicate-asn", f"AS {value}", claims[:-1], claims)
    for value, claims in router_ids.shared():
        _duplicate(ledger, "duplicate-router-id", f"the router ID {dotted(value)}", claims[:-1], claims)
    at_fault = ledger.at_fault.get("identity", set())
    for device, switch in zip(wiring.devices, wiring.switches, strict=True):
        if device.name not in at_fault:
            for file, text in _drift(wiring.plan.site, device, switch):
                ledger.add("plan-drift", device.name, file, text)


def _duplicate(ledger: Ledger, code: str, what: str, culprits: list[Claim], claims: list[Claim]) -> None:
    for claim in culprits:
        other = claims[-1] if claims[-1] is not claim else claims[0]
        text = f"{what} is also on {f'{other.device} {other.port}'.strip()}"
        ledger.add(code, claim.device, claim.file, text, claim.port, topic=code, others=[other.device])


def _claim_addresses(wiring: Wiring, number: int, addresses: Claims) -> None:
    device, switch = wiring.devices[number], wiring.switches[number]
    name, file, links = device.name, switch.port_file, wiring.links_of[device.name]
    for port in switch.interfaces.values():
        for address in port.addresses:
            planned = port.name in links and wiring.port_at(links[port.name], number).ip == address.ip
            addresses.add(address.ip, Claim(planned, name, port.name, file))
    for address in switch.loopbacks:
        addresses.add(address.ip, Claim(address.ip == device.loopback, name, "loopback", file))
    for address in switch.management:
        addresses.add(address.ip, Claim(address.ip == device.mgmt_ip, name, "eth0", file))


def _identity_faults(plan: Plan, device: Device, switch: Switch) -> Iterator[str]:
    if switch.hostname != device.name:
        yield f"its host name is {quoted(switch.hostname)}"
    if switch.nos != "sonic":
        return
    model, stated = plan.switch_models[device.model], switch.metadata
    if "mac" not in stated:
        yield "DEVICE_METADATA has no mac, so a reload would write the SKU's default ports under these"
    if stated.get("hwsku") not in [sku.name for sku in model.skus]:
        yield f"the hwsku {quoted(stated.get('hwsku', ''))} is not one of {model.name}'s"
    for key, default, wanted, reason in (
        ("platform", "", model.platform, "the file is for another switch"),
        ("docker_routing_config_mode", "", "split-unified", "SONiC deletes or overwrites frr.conf"),
        ("buffer_model", "traditional", "traditional", "SONiC computes buffers of its own"),
        ("frr_mgmt_framework_config", "false", "false", "frrcfgd takes BGP over"),
    ):
        if stated.get(key, default) != wanted:
            yield f"{key} is {quoted(stated.get(key, ''))} and not {quoted(wanted)}, so {reason}"


def _management_faults(switch: Switch) -> Iterator[str]:
    if not switch.management_up:
        yield "eth0 is set down, so the switch cannot be reached"
    for gateway in switch.management_gateways:
        if switch.management and not any(address.holds(gateway) for address in switch.management):
            yield f"the management gateway {dotted(gateway)} is not in eth0's subnet"


def _drift(site: Site, device: Device, switch: Switch) -> Iterator[tuple[str, str]]:
    bgp = switch.routing.bgp
    if bgp and bgp.asn != device.asn:
        yield switch.routing_file, f"it runs AS {bgp.asn}, and devices.csv says {device.asn}"
    for what, planned, found in (
        ("loopback", device.loopback, switch.loopbacks),
        ("management address", device.mgmt_ip, switch.management),
    ):
        if planned not in [address.ip for address in found]:
            yield switch.port_file, f"it lacks the {what} that devices.csv gives it"
            return
    if Prefix(device.mgmt_ip, site.mgmt_prefix_length) not in switch.management:
        yield switch.port_file, f"its management address is not in a /{site.mgmt_prefix_length}"
    if switch.management_gateways != [site.mgmt_gateway]:
        yield switch.port_file, f"its management gateway is not {dotted(site.mgmt_gateway)}"
