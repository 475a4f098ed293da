"""Gathers what the checks see, so that one root cause makes one finding."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fabricgen.findings import Finding
from fabricgen.phrases import listed
from fabricgen.verifier.codes import CODES

_NAMED = 3
_MOST_A_CODE = 20


@dataclass(slots=True)
class _Cause:
    code: str
    file: str
    text: str
    places: dict[str, list[str]] = field(default_factory=dict)
    others: dict[str, None] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    varies: bool = False

    def finding(self) -> Finding:
        devices = list(self.places)
        ports = self.places[devices[0]]
        if self.varies:
            count = sum(max(len(names), 1) for names in self.places.values()) - 1
            message = f"{' '.join([devices[0], *ports[:1]])}: {self.text} (and {count:,} more like it)"
        elif len(devices) > 1:
            message = f"{listed(devices, _NAMED)}: {self.text}"
        else:
            message = f"{devices[0]}{' ' * bool(ports)}{listed(ports, _NAMED)}: {self.text}"
        _, severity, fix = CODES[self.code]
        file = f"configs/{devices[0]}/{self.file}" if self.file else ""
        details = self.details | ({"ports": ports} if ports else {})
        return Finding(self.code, severity, message, list(self.places | self.others), fix, file, details)


class _Entry(NamedTuple):
    code: str
    device: str
    file: str
    text: str
    port: str
    topic: str
    others: tuple[str, ...]
    details: dict[str, Any]


class Ledger:
    """`at_fault` holds the devices that have an error, by check."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._broken_files: set[tuple[str, str]] = set()
        self._faulty_ports: set[tuple[str, str]] = set()
        self.at_fault: dict[str, set[str]] = {}

    def add(
        self,
        code: str,
        device: str,
        file: str,
        text: str,
        port: str = "",
        *,
        topic: str = "",
        others: Iterable[str] = (),
        **details: Any,
    ) -> None:
        """The same `text`, or the same `topic`, in files of the same name is one finding."""
        check, severity, _ = CODES[code]
        if severity == "error":
            self.at_fault.setdefault(check, set()).add(device)
            if port and check != "roce":
                self._faulty_ports.add((device, port))
        if check == "files" or (device, file) not in self._broken_files:
            self._entries.append(_Entry(code, device, file, text, port, topic or text, tuple(others), details))

    def merge(self, other: "Ledger") -> None:
        """Takes in a ledger that was kept on other devices."""
        self._entries += other._entries
        self._broken_files |= other._broken_files
        self._faulty_ports |= other._faulty_ports
        for check, devices in other.at_fault.items():
            self.at_fault.setdefault(check, set()).update(devices)

    def file_is_broken(self, device: str, file: str) -> None:
        """What else the checks find in a file that did not load whole would mostly follow from that."""
        self._broken_files.add((device, file))

    def has_fault(self, device: str, port: str) -> bool:
        return (device, port) in self._faulty_ports

    def findings(self) -> list[Finding]:
        causes: dict[tuple[str, str, str], _Cause] = {}
        counts: Counter[str] = Counter()
        for code, device, file, text, port, topic, others, details in self._entries:
            key = (code, file, topic)
            if key not in causes and counts[code] >= _MOST_A_CODE:
                key = (code, file, "")
            if key not in causes:
                causes[key] = _Cause(code, file, text, details=details)
                counts[code] += 1
            cause = causes[key]
            cause.varies |= text != cause.text
            cause.places.setdefault(device, []).extend([port] if port else [])
            cause.others.update(dict.fromkeys(others))
        return [cause.finding() for cause in causes.values()]
