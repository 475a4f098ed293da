"""Both ends of each BGP session, and the statements that Batfish passes in silence."""

from functools import lru_cache

from fabricgen.readback.routing import Bgp, PeerSettings
from fabricgen.readback.switch import Switch
from fabricgen.verifier.engine.forwarding import Fabric
from fabricgen.verifier.engine.sessions import Speaker, obstacle, sessions
from fabricgen.verifier.engine.wiring import Wiring
from fabricgen.verifier.ledger import Ledger

_HOLD_S = 9  # FRR's `datacenter` profile
_SLOW_S = 30
# Timers that suit the Internet: FRR's `traditional` hold time, and the other two as in RFC 4271, section 10.
_MOST_HOLD_S, _MOST_CONNECT_S, _MOST_ADVERTISEMENT_S = 180, 120, 30


def check_bgp(ledger: Ledger, fabric: Fabric) -> None:
    wiring = fabric.wiring
    paired: set[int] = set()
    # A stray neighbour beside a link that has a fault is that same fault.
    excused: set[int] = set()
    for link, a, b in sessions(wiring):
        paired.update((id(a.neighbor), id(b.neighbor)))
        if any(ledger.has_fault(wiring.names[end.switch], end.port.name) for end in (a, b)):
            excused.update((a.switch, b.switch))
        elif wiring.up[link]:
            excused.update(own.switch for own, other in ((a, b), (b, a)) if not _check_end(ledger, wiring, own, other))
    for number, switch in enumerate(wiring.switches):
        if (bgp := switch.routing.bgp) is None:
            if wiring.arcs_from[number]:
                ledger.add("bgp-missing", switch.name, switch.routing_file, "BGP is not configured, or is turned off")
            continue
        _check_statements(ledger, fabric, number, bgp)
        if number not in excused and _neighbours_are_whole(wiring, number):
            for neighbor in bgp.neighbors:
                if id(neighbor) not in paired:
                    text = f"the neighbour {neighbor.name} is at the far end of none of its links"
                    ledger.add("bgp-neighbor-stray", switch.name, switch.routing_file, text, topic="stray")


def _neighbours_are_whole(wiring: Wiring, switch: int) -> bool:
    arcs = wiring.arcs_from[switch]
    return all(
        wiring.switches[wiring.heads[arc]].routing.bgp and all(wiring.up[link] for link in wiring.arc_links[arc])
        for arc in arcs
    )


def _check_end(ledger: Ledger, wiring: Wiring, own: Speaker, other: Speaker) -> bool:
    switch = wiring.switches[own.switch]
    if found := obstacle(own, other):
        code, reason = found
        file = switch.port_file if code == "port-address" else switch.routing_file
        if code != "duplicate-asn":
            ledger.add(code, switch.name, file, f"the port {reason}", own.port.name)
        return False
    if own.neighbor and other.neighbor:
        settings = own.neighbor.settings
        if own.bgp.requires_policy and not _has_both_policies(settings):
            text = (
                "without the `datacenter` defaults FRR exchanges no route on a session that lacks a policy (RFC 8212)"
            )
            ledger.add("bgp-policy-required", switch.name, switch.routing_file, text)
        if fault := _timer_fault(settings, other.neighbor.settings):
            ledger.add(fault[0], switch.name, switch.routing_file, fault[1], own.port.name)
    return True


@lru_cache(maxsize=256)
def _timer_fault(own: PeerSettings, other: PeerSettings) -> tuple[str, str] | None:
    """A session takes the shorter of its two hold times."""
    hold_s, far_hold_s = (_HOLD_S if end.hold_s is None else end.hold_s for end in (own, other))
    retry = f"a session that is down is tried again only after {own.connect_s} s"
    delay = f"routes are held back for up to {own.advertisement_s} s"
    faults = (
        (not hold_s, "bgp-too-slow", "a dead neighbour is noticed by no timer"),
        (min(hold_s, far_hold_s) > _MOST_HOLD_S, "bgp-too-slow", f"the hold time is {hold_s} s"),
        ((own.connect_s or 0) > _MOST_CONNECT_S, "bgp-too-slow", retry),
        ((own.advertisement_s or 0) > _MOST_ADVERTISEMENT_S, "bgp-too-slow", delay),
        (hold_s > _SLOW_S, "bgp-timers", f"the hold time is {hold_s} s"),
        ((own.connect_s or 0) > _SLOW_S, "bgp-timers", retry),
        (bool(own.advertisement_s), "bgp-timers", delay),
    )
    return next(((code, text) for applies, code, text in faults if applies), None)


def _has_both_policies(settings: PeerSettings) -> bool:
    return bool((settings.map_in or settings.prefix_list_in) and (settings.map_out or settings.prefix_list_out))


def _check_statements(ledger: Ledger, fabric: Fabric, number: int, bgp: Bgp) -> None:
    switch = fabric.wiring.switches[number]
    for prefix in bgp.networks:
        if prefix not in _own_prefixes(switch):
            effect = "FRR does not announce it" if bgp.import_check else "it is announced whether or not it works"
            text = f"`network {prefix}` has no route on the switch, so {effect}"
            ledger.add("bgp-network-unrouted", switch.name, switch.routing_file, text, topic="network")
    hosts = {route.prefix.ip: route for route in switch.routing.static_routes if route.prefix.length == 32}
    for neighbor in bgp.neighbors if hosts else ():
        if (route := hosts.get(neighbor.address)) and route.via != neighbor.address:
            text = f"the static route to {route.prefix} takes the neighbour's packets off its link"
            ledger.add("bgp-session-down", switch.name, switch.routing_file, text, topic="static")
    for prefix in bgp.aggregates:
        if fabric.destinations.announced_by_others(prefix, number):
            text = f"the aggregate {prefix} covers the routes of other switches, which is not modelled"
            ledger.add("not-understood", switch.name, switch.routing_file, text, topic="aggregate")


def _own_prefixes(switch: Switch) -> set[object]:
    addresses = [*switch.loopbacks, *(address for port in switch.interfaces.values() for address in port.addresses)]
    return {address.network for address in addresses} | {route.prefix for route in switch.routing.static_routes}
