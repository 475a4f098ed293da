"""Gathers what the checks see, so that one root cause makes one finding."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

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


class Ledger:
    """`at_fault` holds the devices that have an error, by check."""

    def __init__(self) -> None:
        self._causes: dict[tuple[str, str, str], _Cause] = {}
        self._counts: Counter[str] = Counter()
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
        if check != "files" and (device, file) in self._broken_files:
            return
        key = (code, file, topic or text)
        if key not in self._causes and self._counts[code] >= _MOST_A_CODE:
            key = (code, file, "")
        if key not in self._causes:
            self._causes[key] = _Cause(code, file, text, details=details)
            self._counts[code] += 1
        cause = self._causes[key]
        cause.varies |= text != cause.text
        ports = cause.places.setdefault(device, [])
        if port:
            ports.append(port)
        cause.others.update(dict.fromkeys(others))

    def file_is_broken(self, device: str, file: str) -> None:
        """What else the checks find in a file that did not load whole would mostly follow from that."""
        self._broken_files.add((device, file))

    def has_fault(self, device: str, port: str) -> bool:
        return (device, port) in self._faulty_ports

    def findings(self) -> list[Finding]:
        return [cause.finding() for cause in self._causes.values()]
