"""Findings about the data itself: rows that cannot be cabled, names that do not fit, dumps that disagree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fabricgen.cabling.evidence import Note
from fabricgen.cabling.plugs import Plugs
from fabricgen.cabling.ports import Ports
from fabricgen.findings import Finding, Severity
from fabricgen.phrases import listed

_AGAIN = "LLDP keeps an old neighbour for its hold time: wait for that, then collect again."
# The severity, the message and the fix of each code.
_KINDS: dict[str, tuple[Severity, str, str]] = {
    "port-reused": ("error", "{texts}.", "Correct or remove one of the rows."),
    "unknown-port": ("error", "{texts}.", "Correct the row. links.csv and cables.csv have the names of the ports."),
    "unknown-device": ("error", "{texts}.", "Correct the row, or give the device its name under naming in the spec."),
    "conflict": (
        "error",
        "the files disagree on where these ports lead: {texts}.",
        f"{_AGAIN} Check too that each dump is named after the device that it came from.",
    ),
    "wrong-name": (
        "error",
        'the device in the place of {place} calls itself "{texts}".',
        "If it is the right device, set its host name. If not, put the right one there.",
    ),
    "unknown-name": (
        "error",
        "{place} is cabled on ports that the plan does not have: {texts}.",
        "If these are the right ports, deploy the switch's breakouts, or give a server's own names in "
        "servers.nic.interfaces or rdma_devices. If not, move the cables.",
    ),
    "other-name": ("warning", '{place} calls itself "{texts}" to its neighbours.', "Set its host name."),
    "port-unconfirmed": (
        "warning",
        "the far port is known only by its MAC, so a mix-up within that device would not show: {texts}.",
        "Add the dumps of the far devices, or install their lldpd.conf from the build folder.",
    ),
    "other-part": (
        "warning",
        "parts differ from the plan's: {texts}.",
        "Check that each reaches and suits both cages. PFC headroom is set for the planned length.",
    ),
    "stale-neighbour": ("warning", "beside the planned neighbour, {texts}.", _AGAIN),
    "foreign-row": ("warning", "no device of this fabric is in {texts}.", "Check the names, if the rows belong to it."),
    "skipped-file": ("warning", "{texts}.", "Rename it or take it out of the folder."),
}


def note_findings(notes: Iterable[Note], ports: Ports, plugs: Plugs) -> Iterator[Finding]:
    groups: dict[tuple[str, str], list[Note]] = defaultdict(list)
    for note in notes:
        groups[note.code, note.subject].append(note)
    for (code, subject), group in groups.items():
        severity, message, fix = _KINDS[code]
        texts = list(dict.fromkeys(note.text for note in group))
        devices = [subject] if subject in ports.devices else [ports[port].device for n in group for port in n.ports]
        rows = list(dict.fromkeys(row for note in group for row in note.rows))
        message = message.format(texts=listed(texts, 4), place=plugs.located(subject))
        details = {"moves": [], "items": texts, "rows": rows}
        yield Finding(code, severity, message, list(dict.fromkeys(devices)), fix, details=details)
