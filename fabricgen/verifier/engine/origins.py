"""The routes that a switch has of its own, and those of them that it announces."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from fabricgen.readback.routing import Bgp, Routing
from fabricgen.readback.values import Prefix
from fabricgen.verifier.engine.policy import IGP, INCOMPLETE, Policies, Route, permits
from fabricgen.verifier.engine.wiring import Wiring

NO_LINK = -1


class Kind(IntEnum):
    CONNECTED = 0
    STATIC = 1
    ANNOUNCED = 2


class Origin(NamedTuple):
    """It lasts while any link of `needs` is up, or always if that is empty. `link` is the way out, if there is one."""

    kind: Kind
    switch: int
    prefix: Prefix
    needs: tuple[int, ...] = ()
    link: int = NO_LINK
    route: Route = Route(INCOMPLETE)
    prepended: int = 0


def origins_of(wiring: Wiring, switch: int) -> list[Origin]:
    routing = wiring.switches[switch].routing
    own = list(_connected(wiring, switch))
    for static in routing.static_routes:
        ways = [origin for origin in own if origin.kind is Kind.CONNECTED and origin.prefix.holds(static.via)]
        if not static.via:
            own.append(Origin(Kind.STATIC, switch, static.prefix))
        elif ways:
            own.append(Origin(Kind.STATIC, switch, static.prefix, ways[0].needs, ways[0].link))
    if routing.bgp is None:
        return own
    return own + _aggregated(switch, routing.bgp, list(_announced(switch, routing, routing.bgp, own)))


def _connected(wiring: Wiring, switch: int) -> Iterator[Origin]:
    config = wiring.switches[switch]
    for address in config.loopbacks:
        yield Origin(Kind.CONNECTED, switch, address.network)
    for name, link in wiring.links_of[wiring.names[switch]].items():
        if wiring.up[link] and config.interfaces[name].routed:
            for address in config.interfaces[name].addresses:
                yield Origin(Kind.CONNECTED, switch, address.network, (link,), link)


def _announced(switch: int, routing: Routing, bgp: Bgp, own: list[Origin]) -> Iterator[Origin]:
    policies = Policies([])
    filters = {name: policies.compile(routing, name) for name in {*bgp.redistribute.values(), *bgp.networks.values()}}
    lists = list(policies.lists)
    outcomes: dict[tuple[object, ...], list[tuple[Route, int, int]]] = {}

    def through(name: str, origin: Origin, code: int) -> list[Origin]:
        verdicts = [permits(rules, origin.prefix) for rules in lists]
        if (key := (name, code, *verdicts)) not in outcomes:
            outcomes[key] = list(policies.apply(filters[name], Route(code), 1, verdicts.__getitem__))
        return [
            Origin(Kind.ANNOUNCED, switch, origin.prefix, origin.needs, NO_LINK, route, prepended)
            for route, prepended, _ in outcomes[key]
        ]

    for prefix, name in bgp.networks.items():
        known = [origin for origin in own if origin.prefix == prefix]
        for origin in known if bgp.import_check else [Origin(Kind.STATIC, switch, prefix)]:
            yield from through(name, origin, IGP)
    for origin in own:
        source = "connected" if origin.kind is Kind.CONNECTED else "static"
        if source in bgp.redistribute and origin.prefix not in bgp.networks:
            yield from through(bgp.redistribute[source], origin, INCOMPLETE)


def _aggregated(switch: int, bgp: Bgp, announced: list[Origin]) -> list[Origin]:
    """An aggregate lasts while one of its parts does, and carries none of their communities."""
    aggregates, hidden = [], set()
    for prefix, summary_only in bgp.aggregates.items():
        if parts := [origin for origin in announced if prefix.covers(origin.prefix) and origin.prefix != prefix]:
            lasting = any(not part.needs for part in parts)
            needs = () if lasting else tuple(link for part in parts for link in part.needs)
            route = Route(max(part.route.origin for part in parts))
            aggregates.append(Origin(Kind.ANNOUNCED, switch, prefix, needs, NO_LINK, route))
            hidden |= {part.prefix for part in parts if summary_only}
    return [origin for origin in announced if origin.prefix not in hidden] + aggregates
