"""A port's numbers beside those that the plan states: the spec's for RoCE, and the vendor's for buffers.

No model says that a threshold or a timer is right, so any other value is a warning. It is an error when it is far off,
on the side that hurts.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from fabricgen.hardware.model import Sku, SwitchModel
from fabricgen.plan.intent import Roce
from fabricgen.readback.switch import Buffer, PortQos

_FAR_OFF = 4  # times


class Number(NamedTuple):
    """With `exact` false the plan has only a least value for it."""

    what: str
    found: int | None
    planned: int | None
    hurts: Literal["low", "high", ""] = ""
    exact: bool = True

    @property
    def far_off(self) -> bool:
        if self.found is None or self.planned is None:
            return False
        low, high = self.found * _FAR_OFF < self.planned, self.found > self.planned * _FAR_OFF
        return (self.hurts == "low" and low) or (self.hurts == "high" and high)

    def __str__(self) -> str:
        found, planned = ("not set" if value is None else f"{value:,}" for value in (self.found, self.planned))
        return f"{self.what} is {found}, and {planned} in the plan"


def tuning_fault(
    roce: Roce, model: SwitchModel, sku: Sku | None, qos: PortQos, speed_gbps: int
) -> tuple[str, str] | None:
    """For a port whose classes are right. `sku` is SONiC's."""
    numbers = [*_of_the_spec(roce, qos), *(_of_the_vendor(roce, model, sku, qos, speed_gbps) if sku else ())]
    faults = [("roce-tuning", number) for number in numbers if number.far_off]
    faults += [("plan-drift", number) for number in numbers if number.exact and number.found != number.planned]
    return (faults[0][0], str(faults[0][1])) if faults else None


def _of_the_spec(roce: Roce, qos: PortQos) -> Iterator[Number]:
    queue, plain = (qos.queues[qos.class_queue[number]] for number in (roce.priority, qos.dscp_class[0]))
    if queue.ecn:
        yield Number("ECN's lower threshold in bytes", queue.ecn.min_bytes, roce.ecn_min_bytes, "low")
        yield Number("ECN's upper threshold in bytes", queue.ecn.max_bytes, roce.ecn_max_bytes, "low")
        yield Number("ECN's marking probability in percent", queue.ecn.percent, roce.ecn_percent)
    if queue.weight and plain.weight is not None and queue is not plain and not (queue.strict or plain.strict):
        share = round(100 * queue.weight / (queue.weight + plain.weight))
        yield Number("RoCE's share of the port in percent", share, roce.weight_percent, "low")
    for what, time_ms in (("detection", qos.detection_ms), ("restoration", qos.restoration_ms)):
        if roce.pfc and time_ms:
            yield Number(f"the PFC watchdog's {what} time in ms", time_ms, roce.watchdog_ms, "high")


def _of_the_vendor(roce: Roce, model: SwitchModel, sku: Sku, qos: PortQos, speed_gbps: int) -> Iterator[Number]:
    if roce.pfc and (lossless := qos.groups[roce.priority]):
        yield from _of_the_headroom_table(model, sku, lossless, speed_gbps, qos.cable_length_m)
    buffers = {buffer.name: buffer for buffer in (*qos.groups, *(queue.buffer for queue in qos.queues)) if buffer}
    for name, pool in {buffer.pool.name: buffer.pool for buffer in buffers.values()}.items():
        if row := sku.pools.get(name):
            yield Number(f"the size of {name}", pool.size_bytes, _stated(row, "size"), "low")
            yield Number(f"the xoff of {name}", pool.headroom_bytes, _stated(row, "xoff") or 0)
    for name, buffer in buffers.items():
        if row := sku.profiles.get(name):
            yield Number(f"the size of {name}", buffer.reserved_bytes, _stated(row, "size"))
            for field, found in (("dynamic_th", buffer.dynamic_th), ("static_th", buffer.static_th_bytes)):
                yield Number(f"the {field} of {name}", found, _stated(row, field))


def _stated(row: dict[str, str], field: str) -> int | None:
    try:
        return int(row[field])
    except (KeyError, ValueError):
        return None


def _of_the_headroom_table(
    model: SwitchModel, sku: Sku, buffer: Buffer, speed_gbps: int, length_m: int | None
) -> Iterator[Number]:
    """Tomahawk 5 has an xon of 0, and ends a pause by `xon_offset`."""
    own = [row for row in sku.headroom if (row.speed_gbps, row.length_m) == (speed_gbps, length_m)]
    rows = own or [row for other in model.skus for row in other.headroom + other.chip_rows]
    for field, found, planned in (
        ("xon", buffer.xon_bytes, [row.xon_bytes for row in rows]),
        ("xon_offset", buffer.xon_offset_bytes, [row.xon_offset_bytes or 0 for row in rows]),
    ):
        yield Number(f"the {field} of {buffer.name}", found, min(planned, default=None), "low", exact=bool(own))
    for row in own[:1]:
        yield Number(f"the xoff of {buffer.name}", buffer.xoff_bytes, row.xoff_bytes)
        yield Number(f"the size of {buffer.name}", buffer.reserved_bytes, row.size_bytes)
        yield Number(f"the dynamic_th of {buffer.name}", buffer.dynamic_th, row.dynamic_th)
