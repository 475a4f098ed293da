"""The tables of SONiC's `config_db.json`, checked for shape, with remarks on what is left over."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

import orjson

from fabricgen.readback.values import Remark, RemarkKind, quoted

FILE = "config_db.json"
Row = dict[str, str]
T = TypeVar("T")
_ROWS_A_PORT = 3  # most tables repeat the same few rows for every port
_HARMLESS_TABLES = (
    "AAA",
    "AUTO_TECHSUPPORT",
    "BANNER_MESSAGE",
    "CONSOLE_",
    "CRM",
    "DEVICE_NEIGHBOR",
    "DNS_",
    "GNMI",
    "KDUMP",
    "LDAP",
    "LLDP",
    "LOGGER",
    "MGMT_VRF_CONFIG",
    "NTP",
    "PASSW_HARDENING",
    "RADIUS",
    "RESTAPI",
    "SERIAL_CONSOLE",
    "SFLOW",
    "SNMP",
    "SSH_SERVER",
    "SYSLOG_",
    "TACPLUS",
    "TELEMETRY",
    "VERSIONS",
    "WATERMARK_TABLE",
)


class ConfigDb:
    def __init__(self, text: str, remarks: list[Remark]) -> None:
        """Raises ValueError for text that is no JSON object."""
        try:
            tables = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            raise ValueError(f"line {error.lineno}: {error.msg}") from None
        if type(tables) is not dict:
            raise ValueError("it is not a JSON object")
        self._tables: dict[str, Any] = tables
        self._remarks = remarks

    def remark(self, kind: RemarkKind, where: str, text: str) -> None:
        self._remarks.append(Remark(kind, FILE, where, text))

    def table(self, name: str, fields: Collection[str] | None = None) -> dict[str, Row]:
        """Takes a table. Its rows keep only text, and only the `fields` that the caller knows."""
        rows = self._tables.pop(name, {})
        if type(rows) is not dict:
            self.remark("invalid", name, "it must be an object")
            return {}
        known = None if fields is None else frozenset(fields)
        sound: list[Any] = [{}]
        for key, row in rows.items():
            if row in sound:
                continue
            if type(row) is dict and (known is None or known.issuperset(row)) and {*map(type, row.values())} <= {str}:
                sound = [row, *sound[:_ROWS_A_PORT]]
            else:
                rows[key] = self._cleaned(f"{name}|{key}", row, known)
        return rows

    def _cleaned(self, where: str, row: Any, known: frozenset[str] | None) -> Row:
        if type(row) is not dict:
            self.remark("invalid", where, "it must be an object")
            return {}
        kept = {}
        for field, value in row.items():
            if known is not None and field not in known:
                self.remark("unknown", where, quoted(field))
            elif type(value) is list and all(type(item) is str for item in value):
                kept[field] = ",".join(value)
            else:
                if type(value) is not str:
                    self.remark("invalid", where, f"{quoted(field)} must be a string, in quotes")
                if type(value) in (str, int):
                    kept[field] = str(value)
        return kept

    def parsed(self, where: str, parse: Callable[..., T], *values: Any) -> T | None:
        try:
            return parse(*values)
        except ValueError as error:
            self.remark("invalid", where, str(error))
            return None

    def close(self) -> None:
        for name, rows in self._tables.items():
            if rows and not name.startswith(_HARMLESS_TABLES):
                self.remark("unknown", "", f"the table {quoted(name)}")
