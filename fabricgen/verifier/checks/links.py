"""Both ends of each link. Where they disagree, the end that differs from the plan is named."""

from collections.abc import Iterator

from fabricgen.ipv4 import dotted
from fabricgen.plan.model import Link, Plan, Port
from fabricgen.readback.switch import Interface
from fabricgen.readback.values import Prefix
from fabricgen.verifier.engine.wiring import Wiring
from fabricgen.verifier.ledger import Ledger

_FEC_FROM_GBPS = 100  # IEEE 802.3 requires RS FEC on PAM4 lanes, and for 100G over four NRZ lanes
# A code, a text, and the topic under which unlike texts are one finding.
Fault = tuple[str, str, str]


def check_links(ledger: Ledger, wiring: Wiring) -> None:
    for link in wiring.plan.links:
        for port, peer in ((link.b, link.a),) if link.nic else ((link.a, link.b), (link.b, link.a)):
            own, other = wiring.interface(port), None if link.nic else wiring.interface(peer)
            fault = next(_faults(wiring.plan, link, port, own, other), None)
            if fault and not ledger.has_fault(port.device, port.name):
                file = wiring.switches[wiring.number[port.device]].port_file
                ledger.add(fault[0], port.device, file, fault[1], port.name, topic=fault[2])


def _faults(plan: Plan, link: Link, port: Port, own: Interface | None, other: Interface | None) -> Iterator[Fault]:
    if own is None:
        yield "port-missing", "the port is cabled and not configured", ""
        return
    if not own.up:
        yield "port-down", "the port is cabled and set down", ""
    if own.speed_mbps not in (0, link.speed_gbps * 1000):
        yield "link-speed", f"the speed is {own.speed_mbps:,} Mb/s on a link of {link.speed_gbps}G", ""
    if other and own.autoneg and not other.autoneg:
        yield "link-speed", "the port auto-negotiates and the far end does not", ""
    if own.fec not in ("rs", "auto"):
        if link.speed_gbps >= _FEC_FROM_GBPS:
            yield "link-fec", f"FEC is {own.fec}, and a {link.speed_gbps}G link needs RS", ""
        elif other and other.fec not in (own.fec, "auto"):
            yield "link-fec", f"FEC is {own.fec}, and {other.fec} at the far end", ""
    if own.mtu < plan.roce.server_mtu:
        yield "link-mtu", f"the MTU is {own.mtu}, and the NICs send {plan.roce.server_mtu}", ""
    if other and other.mtu != own.mtu != plan.roce.switch_mtu:
        yield "link-mtu", f"the MTU is {own.mtu}, and {other.mtu} at the far end", ""
    if not own.routed:
        yield "port-address", "the port has no INTERFACE row, so it does not route", ""
    if port.ip and Prefix(port.ip, 31) not in own.addresses and not (other and _share_a_subnet(own, other)):
        found = ", ".join(map(str, own.addresses)) or "no address"
        yield "port-address", f"the port has {found}, and the far end needs {dotted(port.ip)}/31", "address"
    if link.nic and plan.design.gateway_mac and own.mac != plan.design.gateway_mac:
        yield "gateway-mac", f"the port's MAC is not {plan.design.gateway_mac}, the one that the bond sends to", ""


def _share_a_subnet(own: Interface, other: Interface) -> bool:
    """A link may be renumbered at both ends."""
    return any(
        a.network == b.network and a.ip != b.ip and a.length > 29 for a in own.addresses for b in other.addresses
    )
