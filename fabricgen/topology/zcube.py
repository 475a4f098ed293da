"""Two-level ZCube: m odd and m even switches, fully meshed, with k NICs on each.

Counting from 0, port 1 of NIC i goes to odd switch i mod m, and port 2 to even switch i div k.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from math import ceil

from fabricgen.errors import refuse
from fabricgen.ipv4 import power_of_two
from fabricgen.topology import zcube_policy as policy
from fabricgen.topology.shape import Attachment, Bank, Node, Request, Shape, Slot, Span, Trunk, divisors

_SIDES = ("odd", "even")


def build_zcube(request: Request) -> Shape:
    planes = _planes(request)
    last = request.groups[-1]
    nics = last.first_nic + last.places * last.spec.nic_count
    m, k = _size(request, nics)
    shape = Shape(
        zones=planes if request.bonded else 2 * planes,
        zone_size=m * (k if request.bonded else power_of_two(k)),
        max_switches=2 if request.bonded or m == 1 else 3,
        max_switches_degraded=3 if request.bonded else 4,
        spare_servers=(m * k - last.first_nic) // last.spec.nic_count - last.spec.count,
        figures={"m": m, "k": k, "lanes": k // m, "planes": planes},
        summary=f"ZCube, {m} switches a side, {k} NICs a switch, {k // m} x {request.groups[0].spec.nic.speed}G a pair",
        policies=policy.policies(request.bonded, k // m if request.pinned else 0),
    )
    if planes > 1:
        shape.summary += f", {planes} planes"
    for plane in range(planes):
        _Plane(request, shape, plane, m, k).wire()
    if shape.spare_servers == 0:
        shape.warnings.append(
            "no more servers fit. One more changes the ZCube's size, which can recable most NICs; "
            "raise servers.capacity before you order if the cluster may grow."
        )
    if not request.bonded and m > 1:
        shape.warnings.append(
            "routed ZCube: traffic between like-numbered ports, which collective libraries send by default, takes "
            f"three switches. All of it between port 2s crosses odd switch 1, which has 1/{m} of the mesh's "
            "bandwidth. Pair port 1 with port 2 in the application, or use `attachment: bonded`."
        )
    return shape


def _planes(request: Request) -> int:
    planes = request.topology.planes or max(request.groups[0].spec.nic.ports // 2, 1)
    for group in request.groups:
        if group.spec.nic.ports != 2 * planes:
            raise refuse(
                (*group.path, "nic", "ports"),
                f"a ZCube cables each NIC to two switches a plane, so this one needs `ports: {2 * planes}`, "
                f"and the NIC has {group.spec.nic.ports}.",
            )
    return planes


def _size(request: Request, nics: int) -> tuple[int, int]:
    """The smallest m, then the smallest k, that hold the NICs with k a multiple of m."""
    speed_gbps = request.groups[0].spec.nic.speed
    most_k = max(
        k for k in range(1025) if all(request.room_for(side, speed_gbps, (k, speed_gbps)) >= k for side in _SIDES)
    )
    model = request.models["odd"].name
    given_k = request.topology.gpus_per_switch
    if given_k and given_k > most_k:
        raise refuse(
            "topology.gpus_per_switch",
            f"{given_k} NICs a switch need {2 * given_k} ports of {speed_gbps}G. "
            f"The most that fits {model} is {most_k}.",
        )
    if given_k:
        sizes = [(m, given_k) for m in divisors(given_k)]
    else:
        sizes = [(m, m * ceil(nics / m / m)) for m in range(1, most_k + 1)]
    kept_m, kept_k = request.kept.get("m"), request.kept.get("k")
    if kept_m and kept_k and kept_k % kept_m == 0 and given_k in (None, kept_k):
        sizes.insert(0, (kept_m, kept_k))
    if size := next(((m, k) for m, k in sizes if m * k >= nics and k <= most_k), None):
        return size
    most = (given_k or most_k) ** 2
    first = request.groups[0].spec
    where = f"with {given_k} NICs a switch" if given_k else f"on {model} at {speed_gbps}G"
    fix = "Raise or remove gpus_per_switch." if given_k and given_k < most_k else "Use slower ports or a larger switch."
    raise refuse(
        "servers.capacity" if first.capacity else "servers.count",
        f"{nics:,} NICs do not fit: a two-level ZCube {where} holds at most {most:,}, "
        f"which is {most // first.nic_count:,} servers. {fix}",
    )


class _Plane:
    def __init__(self, request: Request, shape: Shape, plane: int, m: int, k: int) -> None:
        self.request, self.shape, self.plane, self.m, self.k = request, shape, plane, m, k
        self.lanes = k // m
        self.block_size = power_of_two(k)
        self.starts = [group.first_nic for group in request.groups]
        self.sides: tuple[list[Node], list[Node]] = ([], [])
        for position in range(m):
            for side in (0, 1):
                self.sides[side].append(shape.add(self._node(side, position)))

    def _node(self, side: int, position: int) -> Node:
        ordinal = self.plane * self.m + position
        node = Node(_SIDES[side], 2 * ordinal + side + 1, ordinal, policy.BONDED, self.plane + 1, ecmp_width=self.lanes)
        if not self.request.bonded:
            node.policy = policy.routed_part(side, position, self.m)
            node.block = Span(2 * self.plane + side, position * self.block_size, self.block_size)
            node.ecmp_width = self.k if side == 0 else self.lanes
        if self.request.pinned:
            node.pinned = {policy.lane_list(lane): [] for lane in range(self.lanes)}
        return node

    def wire(self) -> None:
        slots = [[self._nic_slots(side, position) for position in range(self.m)] for side in (0, 1)]
        for group in self.request.groups:
            for server in group.installed():
                for nic in range(group.spec.nic_count):
                    number = group.first_nic + server * group.spec.nic_count + nic
                    for ports, address, routes in self._addresses(number, slots):
                        self.shape.attachments.append(
                            Attachment(group, server, nic, ports, address, self.plane, routes)
                        )
        self._mesh()

    def _nic_slots(self, side: int, position: int) -> list[Slot]:
        """A port for each of the switch's k NICs, installed or not, in one bank for each speed."""
        node = self.sides[side][position]
        numbers = (place * self.m + position if side == 0 else position * self.k + place for place in range(self.k))
        speeds = [self.request.groups[bisect_right(self.starts, number) - 1].spec.nic.speed for number in numbers]
        banks = {speed: node.bank(speed, count) for speed, count in Counter(speeds).items()}
        counters = {speed: iter(range(self.k)) for speed in banks}
        return [Slot(node, banks[speed], next(counters[speed])) for speed in speeds]

    def _addresses(
        self, number: int, slots: list[list[list[Slot]]]
    ) -> Iterator[tuple[dict[int, Slot], Span, tuple[Span, ...]]]:
        places = (divmod(number, self.m)[::-1], divmod(number, self.k))
        ports = {2 * self.plane + side: slots[side][position][place] for side, (position, place) in enumerate(places)}
        for side, (position, place) in enumerate(places):
            node = self.sides[side][position]
            zone = 2 * self.plane + side
            address = Span(self.plane, number, 1) if node.block is None else Span(zone, node.block.first + place, 1)
            if self.request.pinned:
                # A Latin square: both a run of neighbours and a stride of m land on different links.
                node.pinned[policy.lane_list((place // self.m + place % self.m) % self.lanes)].append(address)
            if node.block is not None:
                # The two-switch path leaves by one side and arrives by the other.
                yield {zone: ports[zone]}, address, (node.block, Span(zone ^ 1))
            elif side == 1:
                yield ports, address, (Span(self.plane),) if self.shape.zones > 1 else ()

    def _mesh(self) -> None:
        speed_gbps = self.request.groups[0].spec.nic.speed
        banks: dict[Node, Bank] = {
            node: node.bank(speed_gbps, self.k, spread=True, parallel=self.lanes)
            for side in self.sides
            for node in side
        }
        for i, odd in enumerate(self.sides[0]):
            for j, even in enumerate(self.sides[1]):
                for lane in range(self.lanes):
                    up = j * self.lanes + lane
                    self.shape.trunks.append(
                        Trunk(
                            Slot(odd, banks[odd], up),
                            Slot(even, banks[even], i * self.lanes + lane),
                            lane,
                            odd.ordinal * self.k + up,
                            self._peer_group(i, j, lane),
                            self._peer_group(j, i, lane),
                        )
                    )

    def _peer_group(self, own: int, peer: int, lane: int) -> str:
        relay = self.request.bonded and peer in policy.relays(own, self.m)
        return policy.peer_group(relay, lane if self.request.pinned else None)
