"""Reads `frr.conf`. Indentation means nothing to FRR: a line belongs to the block that is open."""

from dataclasses import replace
from typing import Any

from fabricgen.readback.frr_bgp import BgpBlock
from fabricgen.readback.routing import CommunityRule, MapRule, PrefixRule, Routing, StaticRoute, in_order, prefix_rule
from fabricgen.readback.values import (
    Remark,
    parse_address,
    parse_community,
    parse_number,
    parse_prefix,
    quoted,
    words_of,
)

FILE = "frr.conf"
_HARMLESS = (
    "frr version ",
    "hostname ",
    "log ",
    "service integrated-vtysh-config ",
    "agentx ",
    "line vty ",
    "password ",
    "enable password ",
    "debug ",
    "no fpm use-next-hop-groups ",
    "no zebra nexthop kernel enable ",
    "ip forwarding ",
)
_BFD_WORDS = ("profile", "peer", "detect-multiplier", "receive-interval", "transmit-interval", "exit")
_ACTIONS = {"permit": True, "deny": False}
_SEQUENCE_STEP = 5


def read_frr(text: str) -> tuple[Routing, list[Remark], bool]:
    """The routing, remarks, and whether zebra is told to feed SONiC's ASIC."""
    reader = _Reader()
    for number, line in enumerate(text.split("\n"), 1):
        words = words_of(line)
        if not words or words[0][0] in "!#":
            continue
        reader.where = f"line {number}"
        try:
            if not reader.take(words):
                reader.remarks.append(Remark("unknown", FILE, reader.where, quoted(" ".join(words))))
        except ValueError as error:
            reader.remarks.append(Remark("invalid", FILE, reader.where, f"{quoted(' '.join(words))}: {error}"))
    return reader.finish(), reader.remarks, reader.feeds_asic


class _Reader:
    def __init__(self) -> None:
        self.routing = Routing()
        self.remarks: list[Remark] = []
        self.where, self.block = "", ""
        self.datacenter = self.feeds_asic = False
        self.router: BgpBlock | None = None
        self.prefix_lists: dict[str, dict[int, PrefixRule]] = {}
        self.community_lists: dict[str, dict[int, CommunityRule]] = {}
        self.maps: dict[str, dict[int, MapRule]] = {}
        self.entry = ("", 0)

    def take(self, words: list[str]) -> bool:
        if self.router and self.block == "bgp":
            if self.router.take(words):
                return True
        elif (self.block == "map" and self._map_line(words)) or (self.block == "bfd" and words[0] in _BFD_WORDS):
            return True
        # The lines of a block that is not understood get no remarks of their own.
        inside_unknown = self.block == "other"
        return self._top(words) or inside_unknown

    def _top(self, words: list[str]) -> bool:
        block = ""
        match words:
            case ["exit" | "end" | "exit-vrf"]:
                pass
            case ["frr", "defaults", "datacenter" | "traditional" as profile]:
                self.datacenter = profile == "datacenter"
            case ["fpm", "address", "127.0.0.1"]:
                self.feeds_asic = True
            case ["ip", "prefix-list", _, "description", *_]:
                pass
            case ["ip", "prefix-list", name, *rest]:
                return self._prefix_list(name, rest)
            case ["bgp", "community-list", "standard", name, *rest]:
                return self._community_list(name, rest)
            case ["ip", "route", prefix, target]:
                via = 0 if target.lower() in ("blackhole", "null0", "reject") else parse_address(target)
                self.routing.static_routes.append(StaticRoute(parse_prefix(prefix).network, via))
            case ["route-map", name, "permit" | "deny" as action, sequence]:
                self.entry, block = (name, parse_number(sequence, 1, 65535)), "map"
                rules = self.maps.setdefault(name, {})
                if (rule := rules.get(self.entry[1])) is None or rule.permit != _ACTIONS[action]:
                    rules[self.entry[1]] = MapRule(_ACTIONS[action])
            case ["router", "bgp", asn]:
                self.router = self.router or BgpBlock(parse_number(asn, 1), self._dangling)
                if self.router.bgp.asn != parse_number(asn, 1):
                    self.block = "other"
                    raise ValueError(f"BGP already runs as AS {self.router.bgp.asn}")
                block, self.router.in_family = "bgp", False
            case ["bfd"]:
                block = "bfd"  # BFD only makes a failure known sooner
            case ["interface", _]:
                block = "interface"
            case ["description", *_] if self.block == "interface":
                block = "interface"
            case ["router" | "interface" | "vrf" | "address-family", *_]:
                self.block = "other"
                return False
            case _ if not (" ".join(words) + " ").startswith(_HARMLESS):
                return False
        self.block = block
        return True

    def _dangling(self, text: str) -> None:
        self.remarks.append(Remark("dangling", FILE, self.where, text))

    def _sequenced(self, rules: dict[int, Any], words: list[str]) -> tuple[int, list[str]]:
        self.block = ""
        if words[:1] == ["seq"] and len(words) > 1:
            return parse_number(words[1], 1), words[2:]
        return (max(rules, default=0) // _SEQUENCE_STEP + 1) * _SEQUENCE_STEP, words

    def _prefix_list(self, name: str, words: list[str]) -> bool:
        sequence, words = self._sequenced(self.prefix_lists.get(name, {}), words)
        if words[1:] == ["any"]:
            words = [words[0], "0.0.0.0/0", "le", "32"]
        if len(words) not in (2, 4, 6) or words[0] not in _ACTIONS or set(words[2::2]) - {"ge", "le"}:
            return False
        limits = {key: parse_number(value, 0, 32) for key, value in zip(words[2::2], words[3::2], strict=True)}
        rule = prefix_rule(_ACTIONS[words[0]], words[1], limits.get("ge"), limits.get("le"))
        self.prefix_lists.setdefault(name, {})[sequence] = rule
        return True

    def _community_list(self, name: str, words: list[str]) -> bool:
        sequence, words = self._sequenced(self.community_lists.get(name, {}), words)
        if len(words) < 2 or words[0] not in _ACTIONS or not all(":" in word for word in words[1:]):
            return False
        rule = CommunityRule(_ACTIONS[words[0]], frozenset(map(parse_community, words[1:])))
        self.community_lists.setdefault(name, {})[sequence] = rule
        return True

    def _map_line(self, words: list[str]) -> bool:
        change: dict[str, Any] = {}
        match words:
            case ["description", *_]:
                pass
            case ["match", "ip", "address", "prefix-list", name]:
                change = {"prefix_list": name}
            case ["match", "community", name]:
                change = {"community_list": name}
            case ["set", "community", "none"]:
                change = {"communities": frozenset(), "additive": False}
            case ["set", "community", *values] if values and all(":" in v or v == "additive" for v in values):
                communities = frozenset(parse_community(value) for value in values if value != "additive")
                change = {"communities": communities, "additive": "additive" in values}
            case ["set", "metric", value] if value.isdigit():
                change = {"metric": parse_number(value)}
            case ["set", "local-preference", value] if value.isdigit():
                change = {"local_preference": parse_number(value)}
            case ["set", "as-path", "prepend", *asns] if asns and asns[0] != "last-as":
                change = {"prepend": tuple(parse_number(asn, 1) for asn in asns)}
            case _:
                return False
        name, sequence = self.entry
        self.maps[name][sequence] = replace(self.maps[name][sequence], **change)
        return True

    def finish(self) -> Routing:
        routing = self.routing
        routing.prefix_lists = {name: in_order(rules) for name, rules in self.prefix_lists.items()}
        routing.community_lists = {name: in_order(rules) for name, rules in self.community_lists.items()}
        routing.route_maps = {name: in_order(rules) for name, rules in self.maps.items()}
        routing.bgp = self.router.finish(self.datacenter) if self.router else None
        return routing
