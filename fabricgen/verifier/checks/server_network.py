"""A server's addresses, bonds, routes and sysctls."""

from collections.abc import Iterable, Iterator

from fabricgen.ipv4 import dotted
from fabricgen.plan.model import Device, Endpoint, Plan
from fabricgen.readback.installing import PLACES
from fabricgen.readback.server import MAIN_TABLE, HostInterface, HostRule, Server
from fabricgen.readback.values import Prefix
from fabricgen.verifier.checks.identity import Claim
from fabricgen.verifier.ledger import Ledger

_NETPLAN, _SCRIPT = "netplan.yaml", "roce-qos.sh"
_MAIN_RULE = HostRule(Prefix(0, 0), Prefix(0, 0), MAIN_TABLE, 32766)
_PROGRAMS = {"roce-qos.service": PLACES["roce-qos.sh"], "bond-arp.service": PLACES["bond-arp.py"]}
_SYSCTLS = {
    "arp_ignore": ((1, 2), "a NIC answers ARP for the others"),
    "arp_announce": ((1, 2), "a NIC asks with another's address"),
    "rp_filter": ((0, 2), "packets that come in by another NIC are dropped"),
    "accept_local": ((1,), "packets between two NICs of the server are dropped"),
    "ignore_routes_with_linkdown": ((1,), "a dead NIC keeps its routes"),
}
_ARP_WITHIN_S = 30  # Linux takes a neighbour for stale after that long
_MONITOR_WITHIN_MS = 1000  # ten times what the kernel's bonding guide suggests
# The first and last address that an endpoint must reach.
Span = tuple[int, int]
Fault = tuple[str, str, str]


def domain_spans(plan: Plan) -> dict[int, Span]:
    spans: dict[int, Span] = {}
    for device in plan.devices:
        for endpoint in device.endpoints:
            first, last = spans.get(endpoint.domain, (endpoint.ip, endpoint.ip))
            spans[endpoint.domain] = min(first, endpoint.ip), max(last, endpoint.ip)
    return spans


class ServerNetwork:
    def __init__(self, ledger: Ledger, plan: Plan, device: Device, server: Server) -> None:
        self.ledger, self.plan, self.device, self.server = ledger, plan, device, server
        self.ascend = plan.nic_models[device.model].driver == "hccn"
        self.file = _SCRIPT if self.ascend else _NETPLAN
        rules = [rule for interface in server.interfaces.values() for rule in interface.rules]
        self.rules = sorted([*rules, _MAIN_RULE], key=lambda rule: rule.priority)

    def _name(self, endpoint: Endpoint) -> str:
        return f"hccn{endpoint.nic - 1}" if self.ascend else endpoint.name

    def check(self, spans: dict[int, Span]) -> None:
        name = self.device.name
        for endpoint in self.device.endpoints:
            interface = self.server.interfaces.get(self._name(endpoint))
            if fault := next(self._faults(endpoint, interface, spans[endpoint.domain]), None):
                self.ledger.add(fault[0], name, self.file, fault[1], endpoint.name, topic=fault[2])
            if not self.ascend:
                self._check_sysctls(endpoint)
        self._check_arp()
        for file, program in self.server.units.items():
            if program != _PROGRAMS[file]:
                self.ledger.add("server-unit", name, file, f"the unit does not start {_PROGRAMS[file]} at boot")

    def claims(self) -> list[tuple[int, Claim]]:
        """The addresses of the interfaces in which `check` found no fault."""
        name, planned = self.device.name, {self._name(endpoint): endpoint.ip for endpoint in self.device.endpoints}
        return [
            (address.ip, Claim(planned.get(interface.name) == address.ip, name, interface.name, self.file))
            for interface in self.server.interfaces.values()
            for address in interface.addresses
            if not self.ledger.has_fault(name, interface.name)
        ]

    def _faults(self, endpoint: Endpoint, interface: HostInterface | None, span: Span) -> Iterator[Fault]:
        if interface is None:
            yield "server-address", "the interface is not configured", ""
            return
        members = [self.server.interfaces[name] for name in interface.members if name in self.server.interfaces]
        if Prefix(endpoint.ip, 31) not in interface.addresses:
            found = ", ".join(map(str, interface.addresses)) or "no address"
            yield "server-address", f"it has {found}, and its switch routes {dotted(endpoint.ip)}/31", "address"
        for part in (interface, *members):
            if not part.up:
                yield "port-down", f"{part.name} is not brought up", "down"
            if part.mtu != self.plan.roce.server_mtu:
                yield "link-mtu", f"the MTU is {part.mtu}, and the NICs' is {self.plan.roce.server_mtu}", ""
        if len(endpoint.ports) > 1 or interface.members:
            yield from _bond_faults(endpoint, interface)
        yield from self._route_faults(endpoint, interface, span)

    def _route_faults(self, endpoint: Endpoint, interface: HostInterface, span: Span) -> Iterator[Fault]:
        """Whatever is sent from the address must leave by its own gateway, whether or not it is bound to the NIC."""
        gateway = dotted(endpoint.gateway)
        for route in interface.routes:
            if route.via != endpoint.gateway and _overlaps(route.to, span):
                yield "server-route", f"the route to {route.to} does not use its gateway {gateway}", "gateway"
            if not self.ascend and route.table == MAIN_TABLE and route.to.holds(self.plan.site.mgmt_gateway):
                yield (
                    "server-route",
                    f"the route to {route.to} can draw management traffic into the fabric",
                    "management",
                )
        own: list[Prefix] = []
        for rule in self.rules:
            if not (rule.source.holds(endpoint.ip) and _overlaps(rule.to, span)):
                continue
            for other in () if self.ascend else self.server.interfaces.values():
                for route in other.routes:
                    if route.table == rule.table and other is not interface and _overlaps(route.to, span):
                        table = "the main table" if rule.table == MAIN_TABLE else f"table {rule.table}"
                        yield "server-route", f"its packets follow {table}, and can leave by {other.name}", "wrong NIC"
            routes = [route.to for route in interface.routes if route.table == rule.table]
            own += [to if rule.to.covers(to) else rule.to for to in routes if to.covers(rule.to) or rule.to.covers(to)]
            if _cover(own, span):
                return
        yield "server-route", f"it has no route to all of the fabric through {gateway}", "no route"

    def _check_sysctls(self, endpoint: Endpoint) -> None:
        settings, name = self.server.sysctl, endpoint.name.replace(".", "/")
        for key, (good, effect) in _SYSCTLS.items():
            # The kernel takes the larger of `all` and the interface's own.
            values = [settings[full] for part in (name, "all") if (full := f"net.ipv4.conf.{part}.{key}") in settings]
            if not values or max(values) not in map(str, good):
                text = f"{key} is {max(values)[:20] if values else 'not set'}, so it may be that {effect}"
                self.ledger.add("server-sysctl", self.device.name, "sysctl.conf", text, endpoint.name)

    def _check_arp(self) -> None:
        if (helper := self.server.bond_arp) is None:
            return
        bonds = [endpoint for endpoint in self.device.endpoints if len(endpoint.ports) > 1]
        faults = [
            (f"ARP is not sent on every port of {bond.name}", "ports")
            for bond in bonds
            if not set(helper.bonds.get(bond.name, ())) >= set(bond.ports)
        ]
        if helper.gateway_mac != self.plan.design.gateway_mac:
            faults.append((f"GATEWAY_MAC is not the switches' {self.plan.design.gateway_mac}", ""))
        if not 0 <= helper.interval_s < _ARP_WITHIN_S:
            faults.append((f"INTERVAL_S or POLL_S is not under {_ARP_WITHIN_S}", ""))
        for text, topic in faults:
            self.ledger.add("server-arp", self.device.name, "bond-arp.py", text, topic=topic)


def _bond_faults(endpoint: Endpoint, bond: HostInterface) -> Iterator[Fault]:
    if sorted(bond.members) != sorted(endpoint.ports):
        yield "server-bond", f"the bond's ports are not {' and '.join(endpoint.ports)}", "ports"
    if bond.bond_mode != "balance-xor":
        yield "server-bond", "the mode is not balance-xor; its two switches speak no LACP and both send to it", ""
    if bond.hash_policy != "layer3+4":
        yield "server-bond", "the hash is not layer3+4, so flows do not spread over its ports", ""
    if not bond.monitor_ms:
        yield "server-bond", "link monitoring is off, so it keeps sending into a dead port", ""
    if bond.monitor_ms > _MONITOR_WITHIN_MS:
        yield "server-bond", f"it keeps sending into a dead port for up to {bond.monitor_ms:,} ms", ""


def _overlaps(prefix: Prefix, span: Span) -> bool:
    return prefix.ip <= span[1] and span[0] < prefix.ip + prefix.size


def _cover(prefixes: Iterable[Prefix], span: Span) -> bool:
    reached = span[0]
    for prefix in sorted(prefixes):
        if prefix.ip <= reached:
            reached = max(reached, prefix.ip + prefix.size)
    return reached > span[1]
