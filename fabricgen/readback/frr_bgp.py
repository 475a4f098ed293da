"""Reads the `router bgp` block of `frr.conf`."""

from collections.abc import Callable
from typing import Any

from fabricgen.readback.routing import Bgp, Neighbor, peer_settings, remote_as
from fabricgen.readback.values import parse_address, parse_number, parse_prefix, quoted

_HARMLESS = ("bgp log-neighbor-changes ", "bgp deterministic-med ", "bgp suppress-fib-pending ")
_TRADITIONAL_TIMERS = {"keepalive_s": 60, "hold_s": 180}


class BgpBlock:
    """`dangling` is told of each name that is used before it is defined."""

    def __init__(self, asn: int, dangling: Callable[[str], None]) -> None:
        self.bgp, self.dangling = Bgp(asn), dangling
        self.in_family = False
        self.switches: dict[str, bool] = {}
        self.timers: dict[str, Any] = {}
        self.groups: dict[str, dict[str, Any]] = {}
        self.peers: dict[str, dict[str, Any]] = {}

    def take(self, words: list[str]) -> bool:
        """Whether the line is understood. Raises ValueError for a value that FRR would refuse."""
        if words[0] == "neighbor" and len(words) > 2:
            return self._neighbor(words[1], words[2:])
        if self.in_family and words in (["exit"], ["exit-address-family"]):
            self.in_family = False
            return True
        return self._family(words) or self._setting(words)

    def _setting(self, words: list[str]) -> bool:
        on = words[0] != "no"
        match words if on else words[1:]:
            case ["bgp", "router-id", address] if on:
                self.bgp.router_id = parse_address(address)
            case ["bgp", "bestpath", "as-path", "multipath-relax", *rest] if rest in ([], ["no-as-set"]):
                self.bgp.multipath_relax = on
            case (
                ["bgp", "ebgp-requires-policy" as name]
                | ["bgp", "network", "import-check" as name]
                | ["bgp", "default", "ipv4-unicast" as name]
            ):
                self.switches[name] = on
            case ["timers", "bgp", keepalive, hold] if on:
                self.timers = _timers(keepalive, hold)
            case ["address-family", "ipv4"] | ["address-family", "ipv4", "unicast"] if on:
                self.in_family = True
                return True
            case _:
                return (" ".join(words) + " ").startswith(_HARMLESS)
        self.in_family = False
        return True

    def _family(self, words: list[str]) -> bool:
        """FRR takes the IPv4 unicast commands directly under `router bgp` as well."""
        match words:
            case ["maximum-paths", count]:
                self.bgp.max_paths = parse_number(count, 1, 514)
            case ["redistribute", "connected" | "static" as source, *rest] if _names_a_map(rest):
                self.bgp.redistribute[source] = "".join(rest[1:])
            case ["network", prefix, *rest] if _names_a_map(rest):
                self.bgp.networks[parse_prefix(prefix).network] = "".join(rest[1:])
            case ["aggregate-address", prefix, *rest] if rest in ([], ["summary-only"]):
                self.bgp.aggregates[parse_prefix(prefix).network] = bool(rest)
            case ["no", "neighbor", name, "activate"]:
                return self._set(name, {"active": False})
            case ["no", "neighbor", name, "send-community", *rest] if rest in ([], ["all"], ["both"], ["standard"]):
                return self._set(name, {"send_community": False})
            case _:
                return False
        return True

    def _neighbor(self, name: str, words: list[str]) -> bool:
        if words == ["peer-group"]:
            self.groups.setdefault(name, {})
            return True
        if words[0] == "interface":
            self.peers.setdefault(name, {"address": 0})
            if not (words := words[2:] if words[1:2] == ["v6only"] else words[1:]):
                return True
        if (change := _neighbor_setting(words)) is None:
            return False
        if "group" in change and change["group"] not in self.groups:
            text = f"neighbor {name} joins the peer group {quoted(change['group'])}, which is not defined above it"
            self.dangling(text)
            change = {"group": ""}
        if name not in self.peers and name not in self.groups and ("group" in change or "remote_as" in change):
            self.peers[name] = {"address": parse_address(name)}
        return self._set(name, change)

    def _set(self, name: str, change: dict[str, Any]) -> bool:
        if (settings := self.peers.get(name, self.groups.get(name))) is not None:
            settings.update(change)
        elif change and "description" not in change:
            text = f"{quoted(name)} is neither a neighbour nor a peer group at this line"
            self.dangling(text)
        return True

    def finish(self, datacenter: bool) -> Bgp:
        bgp = self.bgp
        # The `datacenter` profile turns RFC 8212 off, and leaves the import check on.
        bgp.requires_policy = self.switches.get("ebgp-requires-policy", not datacenter)
        bgp.import_check = self.switches.get("import-check", True)
        timers = self.timers or ({} if datacenter else _TRADITIONAL_TIMERS)
        base = timers | {"active": self.switches.get("ipv4-unicast", True)}
        for settings in self.groups.values():
            settings.pop("description", None)
            settings.pop("group", None)
        bgp.groups = {name: peer_settings(*(base | settings).items()) for name, settings in self.groups.items()}
        for name, own in self.peers.items():
            address, group, description = own.pop("address"), own.pop("group", ""), own.pop("description", "")
            merged = peer_settings(*(base | self.groups.get(group, {}) | own).items())
            bgp.neighbors.append(Neighbor(name, address, group, description, merged))
        return bgp


def _names_a_map(words: list[str]) -> bool:
    return not words or (len(words) == 2 and words[0] == "route-map")


def _timers(keepalive: str, hold: str) -> dict[str, Any]:
    if parse_number(hold, 0, 65535) in (1, 2):
        raise ValueError("a hold time is 0 or at least 3")
    return {"keepalive_s": parse_number(keepalive, 0, 65535), "hold_s": int(hold)}


def _neighbor_setting(words: list[str]) -> dict[str, Any] | None:
    match words:
        case ["peer-group", group]:
            return {"group": group}
        case ["description", *text]:
            return {"description": " ".join(text)}
        case ["remote-as", asn]:
            return {"remote_as": remote_as(asn)}
        case ["timers", "connect", seconds]:
            return {"connect_s": parse_number(seconds, 1, 65535)}
        case ["advertisement-interval", seconds]:
            return {"advertisement_s": parse_number(seconds, 0, 600)}
        case ["capability", "extended-nexthop"]:
            return {}
        case ["soft-reconfiguration", "inbound"] | ["next-hop-self"] | ["bfd", *_]:
            return {}
        case ["timers", keepalive, hold]:
            return _timers(keepalive, hold)
        case ["shutdown"] | ["shutdown", "message", *_]:
            return {"shutdown": True}
        case ["passive"]:
            return {"passive": True}
        case ["activate"]:
            return {"active": True}
        case ["send-community"] | ["send-community", "all" | "both" | "standard"]:
            return {"send_community": True}
        case ["password", password]:
            return {"password": password}
        case ["route-map", name, "in" | "out" as way]:
            return {f"map_{way}": name}
        case ["prefix-list", name, "in" | "out" as way]:
            return {f"prefix_list_{way}": name}
    return None
