"""SONiC's QoS and buffer tables, resolved into one PortQos for each set of ports that are alike."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from fabricgen.readback.config_db import ConfigDb, Row
from fabricgen.readback.switch import CLASSES, Buffer, Ecn, Pool, PortQos, Queue, Switch
from fabricgen.readback.values import parse_number, parse_numbers, quoted

T = TypeVar("T")
_MAPS = {
    "dscp_to_tc_map": ("DSCP_TO_TC_MAP", 64),
    "tc_to_queue_map": ("TC_TO_QUEUE_MAP", CLASSES),
    "tc_to_pg_map": ("TC_TO_PRIORITY_GROUP_MAP", CLASSES),
    "pfc_to_queue_map": ("MAP_PFC_PRIORITY_TO_QUEUE", CLASSES),
    "pfc_to_pg_map": ("PFC_PRIORITY_TO_PRIORITY_GROUP_MAP", CLASSES),
}
_PORT_TABLES = {
    "PORT_QOS_MAP": (*_MAPS, "pfc_enable", "pfcwd_sw_enable"),
    "PFC_WD": ("action", "detection_time", "restoration_time", "POLL_INTERVAL", "pfc_stat_history"),
    "QUEUE": ("scheduler", "wred_profile"),
    "BUFFER_QUEUE": ("profile",),
    "BUFFER_PG": ("profile",),
    "BUFFER_PORT_INGRESS_PROFILE_LIST": ("profile_list",),
    "BUFFER_PORT_EGRESS_PROFILE_LIST": ("profile_list",),
}
_COLOURS = ("green", "yellow", "red")
_WRED_FIELDS = (
    "ecn",
    *(f"wred_{colour}_enable" for colour in _COLOURS),
    *(f"{colour}_{what}" for colour in _COLOURS for what in ("min_threshold", "max_threshold", "drop_probability")),
)
_PROFILE_FIELDS = ("pool", "size", "xon", "xoff", "xon_offset", "dynamic_th", "static_th")
_LAST_QUEUE = 15  # Spectrum has eight more queues, for multicast
_LARGEST = 2**62
# A port's rows: the table, what follows the port in the key, and the row.
Rows = list[tuple[str, str, Row]]


def read_qos(db: ConfigDb, switch: Switch) -> None:
    shared = _Shared(db)
    switch.pools = {name: pool for name, pool in shared.pools.items() if pool}
    by_port: dict[str, Rows] = defaultdict(list)
    for table, fields in _PORT_TABLES.items():
        for key, row in db.table(table, fields).items():
            port, _, rest = key.partition("|")
            by_port[port].append((table, rest, row))
    for row in db.table("CABLE_LENGTH").values():
        for port, length in row.items():
            by_port[port].append(("CABLE_LENGTH", length, {}))
    for _, _, row in by_port.pop("global", []) + by_port.pop("GLOBAL", []):
        shared.whole_switch |= row
    resolved: list[tuple[Rows, PortQos]] = []
    for port, rows in by_port.items():
        if port not in switch.interfaces:
            db.remark("dangling", f"{rows[0][0]}|{port}", f"there is no port {quoted(port)}")
            continue
        qos = next((qos for known, qos in resolved if known == rows), None)
        if qos is None:
            resolved.append((rows, qos := shared.resolve(port, rows)))
        switch.interfaces[port].qos = qos


class _Shared:
    """The named maps and profiles. One that cannot be read is None, and has its remark."""

    def __init__(self, db: ConfigDb) -> None:
        self.db = db
        self.whole_switch: Row = {}
        self.maps = {field: self._read(table, None, _number_map, size) for field, (table, size) in _MAPS.items()}
        self.schedulers = self._read("SCHEDULER", ("type", "weight"), _scheduler)
        self.wred = self._read("WRED_PROFILE", _WRED_FIELDS, _wred)
        self.pools = self._read("BUFFER_POOL", ("type", "mode", "size", "xoff"), _pool)
        self.profiles = self._read("BUFFER_PROFILE", _PROFILE_FIELDS, self._profile)
        self.polls = db.table("FLEX_COUNTER_TABLE").get("PFCWD", {}).get("FLEX_COUNTER_STATUS") != "disable"

    def _read(
        self, table: str, fields: tuple[str, ...] | None, parse: Callable[..., T], *more: Any
    ) -> dict[str, T | None]:
        rows = self.db.table(table, fields)
        return {name: self.db.parsed(f"{table}|{name}", parse, name, row, *more) for name, row in rows.items()}

    def _named(self, where: str, table: str, known: Mapping[str, T | None], name: str | None) -> T | None:
        if name is not None and name not in known:
            self.db.remark("dangling", where, f"{table} has no row {quoted(name)}")
        return known.get(name or "")

    def _profile(self, name: str, row: Row) -> Buffer | None:
        pool = self._named(f"BUFFER_PROFILE|{name}", "BUFFER_POOL", self.pools, row.get("pool", ""))
        sizes = [parse_number(row.get(field, "0"), 0, _LARGEST) for field in ("size", "xon", "xoff", "xon_offset")]
        dynamic = parse_number(row["dynamic_th"], -8, 7) if "dynamic_th" in row else None
        static = parse_number(row["static_th"], 0, _LARGEST) if "static_th" in row else None
        return Buffer(name, pool, sizes[0], sizes[1], sizes[2], dynamic, static, sizes[3]) if pool else None

    def resolve(self, port: str, rows: Rows) -> PortQos:
        single = {table: row for table, _, row in rows}
        bound, where = single.get("PORT_QOS_MAP", {}), f"PORT_QOS_MAP|{port}"
        if "dscp_to_tc_map" in self.whole_switch:
            bound = {"dscp_to_tc_map": self.whole_switch["dscp_to_tc_map"]} | bound
        maps = [self._named(where, _MAPS[field][0], self.maps[field], bound.get(field)) or () for field in _MAPS]
        for table in ("BUFFER_PORT_INGRESS_PROFILE_LIST", "BUFFER_PORT_EGRESS_PROFILE_LIST"):
            for name in filter(None, single.get(table, {}).get("profile_list", "").split(",")):
                self._named(f"{table}|{port}", "BUFFER_PROFILE", self.profiles, name)
        pfc, watched = (
            self.db.parsed(where, _priorities, bound.get(field, "")) or frozenset()
            for field in ("pfc_enable", "pfcwd_sw_enable")
        )
        times_ms = self.db.parsed(f"PFC_WD|{port}", self._watchdog_ms, single.get("PFC_WD", {}))
        length = next((text for table, text, _ in rows if table == "CABLE_LENGTH"), None)
        length_m = None if length is None else self.db.parsed(f"CABLE_LENGTH|{port}", _length_m, length)
        groups = self._buffers(port, rows, "BUFFER_PG", CLASSES - 1)
        return PortQos(
            dscp_class=maps[0],
            class_queue=maps[1],
            class_group=maps[2],
            pause_queue=maps[3],
            pause_group=maps[4],
            pfc=pfc,
            watchdog=watched if times_ms else frozenset(),
            queues=self._queues(port, rows),
            groups=groups,
            cable_length_m=length_m,
            detection_ms=times_ms[0] if times_ms else None,
            restoration_ms=times_ms[1] if times_ms else None,
        )

    def _watchdog_ms(self, row: Row) -> tuple[int, int] | None:
        """The detection and restoration times of a watchdog that acts."""
        if not row:
            return None
        poll_ms = parse_number(self.whole_switch.get("POLL_INTERVAL", "100"), 100, 1000)
        detection_ms = parse_number(row.get("detection_time", ""), poll_ms, 5000)
        restoration_ms = parse_number(row.get("restoration_time", str(poll_ms)), poll_ms, 60000)
        # `alert` only logs the storm.
        acts = self.polls and row.get("action", "drop") in ("drop", "forward")
        return (detection_ms, restoration_ms) if acts else None

    def _spread(self, port: str, rows: Rows, table: str, last: int) -> dict[int, tuple[str, Row]]:
        """A table's rows by queue or group number."""
        found: dict[int, tuple[str, Row]] = {}
        for _, span, row in (entry for entry in rows if entry[0] == table):
            where = f"{table}|{port}|{span}"
            numbers = self.db.parsed(where, parse_numbers, span, last) or []
            if taken := [found[number][0] for number in numbers if number in found]:
                self.db.remark("invalid", where, f"its range overlaps that of {taken[0]}")
            else:
                found |= dict.fromkeys(numbers, (where, row))
        return found

    def _buffers(self, port: str, rows: Rows, table: str, last: int) -> tuple[Buffer | None, ...]:
        found = {
            number: self._named(where, "BUFFER_PROFILE", self.profiles, row.get("profile"))
            for number, (where, row) in self._spread(port, rows, table, last).items()
        }
        for buffer in found.values():
            if buffer and buffer.pool.ingress != (table == "BUFFER_PG"):
                side = "an ingress" if buffer.pool.ingress else "no ingress"
                self.db.remark("invalid", table, f"it draws on {quoted(buffer.pool.name)}, which is {side} pool")
        return tuple(found.get(number) for number in range(CLASSES))

    def _queues(self, port: str, rows: Rows) -> tuple[Queue, ...]:
        buffers = self._buffers(port, rows, "BUFFER_QUEUE", _LAST_QUEUE)
        queues = {}
        for number, (where, row) in self._spread(port, rows, "QUEUE", _LAST_QUEUE).items():
            strict, weight = self._named(where, "SCHEDULER", self.schedulers, row.get("scheduler")) or (False, None)
            ecn, drops = self._named(where, "WRED_PROFILE", self.wred, row.get("wred_profile")) or (None, False)
            queues[number] = strict, weight, ecn, drops
        return tuple(Queue(*queues.get(n, (False, None, None, False)), buffers[n]) for n in range(CLASSES))


def _number_map(_: str, row: Row, size: int) -> tuple[int, ...]:
    """What a map leaves out goes to 0."""
    found = {parse_number(key, 0, 63): parse_number(value, 0, CLASSES - 1) for key, value in row.items()}
    return tuple(found.get(key, 0) for key in range(size))


def _scheduler(_: str, row: Row) -> tuple[bool, int]:
    if (kind := row.get("type", "WRR")) not in ("STRICT", "DWRR", "WRR"):
        raise ValueError(f"type {quoted(kind)} is not STRICT, DWRR or WRR")
    return kind == "STRICT", parse_number(row.get("weight", "1"), 1, 100)


def _wred(_: str, row: Row) -> tuple[Ecn | None, bool]:
    """RoCE is green, since no policer colours it."""
    for field, value in row.items():
        if field.endswith(("_threshold", "_probability")):
            parse_number(value, 0, _LARGEST if field.endswith("_threshold") else 100)
    if row.get("wred_green_enable") != "true":
        return None, False
    if (mode := row.get("ecn", "ecn_none")) != "ecn_all" and not mode.startswith("ecn_green"):
        return None, True
    low, high = (parse_number(row.get(f"green_{end}_threshold", ""), 0, _LARGEST) for end in ("min", "max"))
    return Ecn(low, high, parse_number(row.get("green_drop_probability", "100"), 0, 100)), False


def _pool(name: str, row: Row) -> Pool:
    for field, allowed in (("type", ("ingress", "egress", "both")), ("mode", ("static", "dynamic"))):
        if row.get(field) not in allowed:
            raise ValueError(f"{field} {quoted(row.get(field, ''))} is not one of {', '.join(allowed)}")
    size, headroom = (parse_number(row.get(field, "0"), 0, _LARGEST) for field in ("size", "xoff"))
    return Pool(name, row.get("type") == "ingress", size, headroom)


def _priorities(text: str) -> frozenset[int]:
    return frozenset(parse_number(part, 0, CLASSES - 1) for part in text.split(",") if text)


def _length_m(text: str) -> int:
    if not text.endswith("m"):
        raise ValueError(f"{quoted(text)} is not a length such as 5m")
    return parse_number(text[:-1])
