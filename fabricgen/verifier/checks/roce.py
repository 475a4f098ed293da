"""RoCE on each cabled switch port: classes, PFC, ECN, headroom and the watchdog."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil

from fabricgen.hardware.model import Sku, SwitchModel
from fabricgen.plan.intent import Roce
from fabricgen.plan.model import Device
from fabricgen.readback.switch import Buffer, Interface, PortQos, Switch
from fabricgen.verifier.checks.buffers import headroom_bytes, marking_bound_bytes
from fabricgen.verifier.checks.tuning import tuning_fault
from fabricgen.verifier.codes import CODES
from fabricgen.verifier.engine.wiring import Wiring
from fabricgen.verifier.ledger import Ledger

_OVERSUBSCRIPTION = 4  # the vendors' own SKUs reach 2.7 with every port lossless
_ETHERNET_BYTES = 18
_CUMULUS_POOL, _CUMULUS_POOL_PERCENT = "roce-lossless", 50
_CUMULUS_ALPHA = 1  # NVUE does not state it; this is what SONiC sets on the same chips
_SPRAYING = ("adaptive", "spray")
Fault = tuple[str, str]


@dataclass(slots=True)
class _Alike:
    """Ports with the same settings, on the same kind of cable."""

    qos: PortQos
    speed_gbps: int
    length_m: float
    mtu: int
    names: list[str]

    @property
    def needs_bytes(self) -> int:
        return headroom_bytes(self.speed_gbps, self.length_m, self.mtu + _ETHERNET_BYTES)


def check_roce(ledger: Ledger, wiring: Wiring) -> None:
    plan = wiring.plan
    for device, switch in zip(wiring.devices, wiring.switches, strict=True):
        groups: dict[tuple[int, int, int, int], _Alike] = {}
        uplinks = []
        for name, number in wiring.links_of[device.name].items():
            if port := switch.interfaces.get(name):
                link = plan.links[number]
                key = id(port.qos), link.speed_gbps, ceil(link.length_m), port.mtu
                if key not in groups:
                    groups[key] = _Alike(port.qos, *key[1:], [])
                groups[key].names.append(name)
                if not link.nic:
                    uplinks.append(port)
        model = plan.switch_models[device.model]
        _Switch(ledger, plan.roce, model, _sku(model, device, switch), switch, list(groups.values())).check()
        _check_transport(ledger, plan.roce, switch, uplinks)


def _sku(model: SwitchModel, device: Device, switch: Switch) -> Sku | None:
    """A user's own model gives one name to the SKUs of all its breakouts."""
    named = [sku for sku in model.skus if sku.name == switch.metadata.get("hwsku")]
    return replace(model, skus=named).sku_for(device.main_split) if named else None


class _Switch:
    def __init__(
        self, ledger: Ledger, roce: Roce, model: SwitchModel, sku: Sku | None, switch: Switch, groups: list[_Alike]
    ) -> None:
        self.ledger, self.roce, self.model, self.switch, self.groups = ledger, roce, model, switch, groups
        self.ports = sum(len(group.names) for group in groups)
        self.sku = sku

    def check(self) -> None:
        """Each port gets its first fault only, since the later ones follow from it."""
        name, file = self.switch.name, self.switch.port_file
        pool_fault = self._shared_headroom_fault() if self.roce.pfc else ""
        for group in self.groups:
            faults = list(islice(self._faults(group), 1))
            if not pool_fault and all(CODES[code].severity == "warning" for code, _ in faults):
                faults += filter(None, [tuning_fault(self.roce, self.model, self.sku, group.qos, group.speed_gbps)])
            for code, text in faults:
                topic = _topic(text)
                for port in group.names:
                    self.ledger.add(code, name, file, text, port, topic=topic)
        if pool_fault:
            self.ledger.add("roce-headroom-pool", name, file, pool_fault, topic="pool")

    def _faults(self, group: _Alike) -> Iterator[Fault]:
        roce, qos = self.roce, group.qos
        if not qos.dscp_class or not qos.class_queue:
            yield "roce-dscp", "the port does not sort packets into queues by DSCP"
        if (found := qos.dscp_class[roce.dscp]) != roce.priority:
            yield "roce-dscp", f"DSCP {roce.dscp} goes to priority {found}, and RoCE's is {roce.priority}"
        yield from _pfc_faults(roce, qos)
        yield from _queue_faults(roce, qos)
        if roce.pfc:
            yield from self._headroom_faults(group)
            if roce.priority not in qos.watchdog:
                yield "roce-watchdog", f"no PFC watchdog clears priority {roce.priority}"
            yield from self._order_faults(qos)

    def _headroom_faults(self, group: _Alike) -> Iterator[Fault]:
        qos, cable = group.qos, f"{group.length_m} m of cable at {group.speed_gbps}G"
        if qos.cable_length_m and qos.cable_length_m < group.length_m:
            yield "roce-headroom", f"the cable length is set to {qos.cable_length_m} m, and there is {cable}"
        if qos.auto_headroom:
            return
        if qos.cable_length_m and not self._in_vendor_table(group.speed_gbps, qos.cable_length_m):
            row = f"{group.speed_gbps}G and {qos.cable_length_m}m"
            yield "roce-headroom", f"the SKU's headroom table has no row for {row}, so PFC gets no headroom"
        if (buffer := qos.groups[self.roce.priority]) is None or not buffer.xoff_bytes:
            yield "roce-headroom", f"priority group {self.roce.priority} has no lossless profile"
            return
        room = buffer.xoff_bytes
        if not buffer.pool.headroom_bytes:
            room = min(room, max(buffer.reserved_bytes - buffer.xon_bytes, 0))
        if room < group.needs_bytes:
            yield "roce-headroom", f"{buffer.name} leaves {room:,} bytes, and {cable} needs {group.needs_bytes:,}"
        egress = qos.queues[qos.class_queue[self.roce.priority]].buffer
        if egress is None or "lossy" in egress.name or _limit_bytes(egress) < self._bound_bytes(qos, 1):
            yield "roce-queue", "RoCE's egress queue has no lossless profile, so it can drop before the input pauses"

    def _in_vendor_table(self, speed_gbps: int, length_m: int) -> bool:
        return not self.sku or any(
            (row.speed_gbps, row.length_m) == (speed_gbps, length_m) for row in self.sku.headroom
        )

    def _bound_bytes(self, qos: PortQos, ports: int) -> float:
        if buffer := qos.groups[self.roce.priority]:
            if buffer.dynamic_th is None:
                return (buffer.static_th_bytes or 0) / ports
            shared_bytes = buffer.pool.size_bytes - (0 if self.model.spectrum else buffer.pool.headroom_bytes)
            return marking_bound_bytes(shared_bytes, 2.0**buffer.dynamic_th, ports)
        pool = self.switch.pools.get(_CUMULUS_POOL)
        free_bytes = self.model.buffer_bytes - sum(group.needs_bytes * len(group.names) for group in self.groups)
        percent = pool.percent if pool else _CUMULUS_POOL_PERCENT
        return marking_bound_bytes(free_bytes * percent / 100, _CUMULUS_ALPHA, ports)

    def _order_faults(self, qos: PortQos) -> Iterator[Fault]:
        ecn = qos.queues[qos.class_queue[self.roce.priority]].ecn
        if ecn is None or (qos.auto_headroom and not self.model.buffer_bytes):
            return
        start = f"ECN marks from {ecn.min_bytes:,} bytes"
        if ecn.min_bytes >= (bound := self._bound_bytes(qos, 1)):
            yield "ecn-after-pfc", f"{start}, and one flow is paused at {max(bound, 0):,.0f}"
        if ecn.min_bytes >= (bound := self._bound_bytes(qos, self.ports)):
            text = f"{start}; with all {self.ports} ports congested, PFC can pause first, at {bound:,.0f} a queue"
            yield "ecn-after-pfc-incast", text

    def _shared_headroom_fault(self) -> str:
        wanted: dict[tuple[str, int], int] = defaultdict(int)
        for group in self.groups:
            if (buffer := group.qos.groups[self.roce.priority]) and buffer.pool.headroom_bytes:
                wanted[buffer.pool.name, buffer.pool.headroom_bytes] += buffer.xoff_bytes * len(group.names)
        for (name, size), total in wanted.items():
            if total > size * _OVERSUBSCRIPTION:
                return (
                    f"the ports ask {total:,} bytes of headroom from the {size:,} of {name}, "
                    f"which is more than {_OVERSUBSCRIPTION} to 1"
                )
        return ""


def _topic(text: str) -> str:
    """Texts that differ only in their numbers are one finding."""
    return re.sub(r"[\d,]", "", text)


def _limit_bytes(buffer: Buffer) -> float:
    if buffer.dynamic_th is None:
        return buffer.static_th_bytes or buffer.pool.size_bytes
    return marking_bound_bytes(buffer.pool.size_bytes, 2.0**buffer.dynamic_th, 1)


def _pfc_faults(roce: Roce, qos: PortQos) -> Iterator[Fault]:
    priority = roce.priority
    if qos.pfc != ({priority} if roce.pfc else set()):
        found = f"on for priority {', '.join(map(str, sorted(qos.pfc)))}" if qos.pfc else "off"
        wanted = f"RoCE uses priority {priority}" if roce.pfc else f"transport {roce.transport} is lossy"
        yield "roce-pfc", f"PFC is {found}, and {wanted}"
    if roce.pfc and qos.class_group[priority : priority + 1] != (priority,):
        yield "roce-pfc", f"RoCE does not enter priority group {priority}, the one that sends pauses"
    if roce.pfc and qos.pause_group and qos.pause_group[priority] != priority:
        yield (
            "roce-pfc",
            f"pauses for priority {priority} come from group {qos.pause_group[priority]}, which is not RoCE's",
        )
    if roce.pfc and qos.pause_queue[priority : priority + 1] != (qos.class_queue[priority],):
        yield "roce-pfc", f"a pause for priority {priority} does not stop RoCE's queue"


def _queue_faults(roce: Roce, qos: PortQos) -> Iterator[Fault]:
    number, cnp_number = qos.class_queue[roce.priority], qos.class_queue[qos.dscp_class[roce.cnp_dscp]]
    queue = qos.queues[number]
    if cnp_number == number or not qos.queues[cnp_number].strict or (queue.strict and number > cnp_number):
        yield "roce-cnp", f"CNPs (DSCP {roce.cnp_dscp}) use queue {cnp_number}, which is not served before RoCE data"
    if roce.ecn and queue.ecn is None:
        yield "roce-ecn", f"queue {number} does not mark"
    if queue.drops_early:
        yield "roce-queue", f"queue {number} drops early"
    if not queue.strict and queue.weight == 0:
        yield "roce-queue", f"queue {number} has no share of the port"
    if all((roce.dscp, roce.priority, roce.cnp_dscp, roce.cnp_priority)):
        plain = qos.class_queue[qos.dscp_class[0]]
        if plain == number:
            yield "roce-queue", f"unmarked traffic (DSCP 0) shares RoCE's queue {number}"
        if qos.queues[plain].strict and not (queue.strict and number > plain):
            yield "roce-queue", f"unmarked traffic (DSCP 0) uses the strict queue {plain}, and can starve RoCE"
    if roce.ecn and (cnp_buffer := qos.queues[cnp_number].buffer) and not cnp_buffer.pool.size_bytes:
        yield "roce-cnp", f"the CNPs' queue {cnp_number} draws on {cnp_buffer.pool.name}, which has no size"
    if queue.ecn and not roce.ecn:
        yield "roce-ecn", f"queue {number} marks, and transport {roce.transport} does not use ECN"
    if queue.ecn and (queue.ecn.min_bytes > queue.ecn.max_bytes or not queue.ecn.percent):
        ecn = queue.ecn
        yield "roce-ecn", f"queue {number} marks {ecn.percent}% between {ecn.min_bytes:,} and {ecn.max_bytes:,} bytes"


def _check_transport(ledger: Ledger, roce: Roce, switch: Switch, uplinks: list[Interface]) -> None:
    def add(feature: str, on: bool, port: str = "") -> None:
        text = f"{feature} is {'on' if on else 'off'}, and the transport is {roce.transport}"
        ledger.add("roce-transport", switch.name, switch.port_file, text, port)

    sprays = roce.transport in _SPRAYING
    if switch.trimming != (roce.transport == "spray"):
        add("packet trimming", switch.trimming)
    if switch.adaptive != sprays:
        add("adaptive routing", switch.adaptive)
    elif sprays:
        for port in uplinks:
            if not port.adaptive:
                add("adaptive routing", False, port.name)
