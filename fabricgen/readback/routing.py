"""A switch's BGP and routing policy, in FRR's terms. Both NOSes run FRR."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

from fabricgen.readback.values import Prefix, parse_number, parse_prefix

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class PrefixRule:
    """Matches the prefixes inside `prefix` whose length is from `shortest` to `longest`."""

    permit: bool
    prefix: Prefix
    shortest: int
    longest: int


@dataclass(frozen=True, slots=True)
class CommunityRule:
    """Matches a route that carries all of `communities`."""

    permit: bool
    communities: frozenset[str]


@dataclass(frozen=True, slots=True)
class MapRule:
    permit: bool
    prefix_list: str = ""
    community_list: str = ""
    communities: frozenset[str] | None = None
    additive: bool = False
    metric: int | None = None
    local_preference: int | None = None
    prepend: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class PeerSettings:
    """`remote_as` is `external`, `internal`, a number, or empty. Timers of None are the `datacenter` profile's."""

    remote_as: str = ""
    shutdown: bool = False
    passive: bool = False
    active: bool = True
    password: str = ""
    keepalive_s: int | None = None
    hold_s: int | None = None
    connect_s: int | None = None
    advertisement_s: int | None = None
    send_community: bool = True
    map_in: str = ""
    map_out: str = ""
    prefix_list_in: str = ""
    prefix_list_out: str = ""


@dataclass(slots=True)
class Neighbor:
    """`name` is an address, or the port of an unnumbered session, whose `address` is 0.

    `settings` already holds what the neighbour takes from its group.
    """

    name: str
    address: int
    group: str
    description: str
    settings: PeerSettings


@dataclass(slots=True)
class Bgp:
    """`redistribute` and `networks` map to a route map's name, or "". `aggregates` maps to `summary-only`.

    `max_paths` of None is as many as FRR was built for. `requires_policy` is RFC 8212.
    """

    asn: int
    router_id: int = 0
    multipath_relax: bool = False
    max_paths: int | None = None
    requires_policy: bool = False
    import_check: bool = True
    redistribute: dict[str, str] = field(default_factory=dict)
    networks: dict[Prefix, str] = field(default_factory=dict)
    aggregates: dict[Prefix, bool] = field(default_factory=dict)
    groups: dict[str, PeerSettings] = field(default_factory=dict)
    neighbors: list[Neighbor] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class StaticRoute:
    """A `via` of 0 discards."""

    prefix: Prefix
    via: int


@dataclass(slots=True)
class Routing:
    """The rules of each list and map are in sequence order."""

    bgp: Bgp | None = None
    prefix_lists: dict[str, tuple[PrefixRule, ...]] = field(default_factory=dict)
    community_lists: dict[str, tuple[CommunityRule, ...]] = field(default_factory=dict)
    route_maps: dict[str, tuple[MapRule, ...]] = field(default_factory=dict)
    static_routes: list[StaticRoute] = field(default_factory=list)


@lru_cache(maxsize=1024)
def peer_settings(*items: tuple[str, Any]) -> PeerSettings:
    """Neighbours that are set alike share one object."""
    return PeerSettings(**dict(items))


def prefix_rule(permit: bool, text: str, shortest: int | None, longest: int | None) -> PrefixRule:
    prefix = parse_prefix(text).network
    low = prefix.length if shortest is None else shortest
    high = longest if longest is not None else prefix.length if shortest is None else 32
    if not prefix.length <= low <= high:
        raise ValueError("the lengths must rise from the prefix's own")
    return PrefixRule(permit, prefix, low, high)


def remote_as(text: str) -> str:
    return text if text in ("external", "internal") else str(parse_number(text, 1))


def in_order(rules: dict[int, T]) -> tuple[T, ...]:
    return tuple(rules[sequence] for sequence in sorted(rules))
