"""The cabling check: read, settle, mend on paper, and tell each mend."""

from collections.abc import Sequence
from pathlib import Path

from fabricgen.cabling.absent import Absent
from fabricgen.cabling.bundles import mend_bundles
from fabricgen.cabling.evidence import Evidence
from fabricgen.cabling.misplaced import Misplaced
from fabricgen.cabling.notes import note_findings
from fabricgen.cabling.plugs import Plugs
from fabricgen.cabling.ports import Ports
from fabricgen.cabling.scope import Scope
from fabricgen.cabling.singles import mend_singles
from fabricgen.cabling.sources import Sources
from fabricgen.cabling.wiring import Wiring
from fabricgen.errors import InputError
from fabricgen.findings import CheckResult
from fabricgen.plan.model import Plan
from fabricgen.progress import Progress, silent


def check_cabling(
    plan: Plan,
    observed: Sequence[Path],
    racks: Sequence[str] = (),
    partial: bool = False,
    progress: Progress = silent,
) -> CheckResult:
    """With `partial`, links that no file tells of are a warning, as long as some link was observed."""
    ports = Ports(plan)
    scope = Scope(ports, racks)
    if not scope.links:
        raise InputError(f"no link has an end in rack {', '.join(scope.racks)}, so there is nothing to check.")
    sources = Sources(ports)
    sources.read(observed, progress)
    result = diagnose(ports, sources.evidence, scope, partial)
    result.facts |= {"racks": scope.racks, "files": dict(sorted(sources.formats.items()))}
    result.facts["on_paper"] = sources.evidence.on_paper
    return result


def diagnose(ports: Ports, evidence: Evidence, scope: Scope, partial: bool = False) -> CheckResult:
    """The whole fabric is mended whatever the scope, since a swap may reach out of it."""
    plugs, wiring = Plugs(ports), Wiring(ports, evidence)
    mend_bundles(wiring, plugs)
    mend_singles(wiring, plugs)
    absent = Absent(wiring, plugs, evidence, scope.links)
    misplaced = Misplaced(ports, plugs)
    findings = [
        *note_findings((note for note in evidence.notes if not note.ports or scope.touches(note.ports)), ports, plugs),
        *(misplaced.finding(fault) for fault in wiring.faults if scope.touches(fault.ports)),
        *absent.findings("warning" if partial and len(absent.unobserved) < len(scope.links) else "error"),
    ]
    for finding in findings:
        finding.message, finding.fix = _printable(finding.message), _printable(finding.fix)
    return CheckResult(findings, {"links": _counts(evidence, scope, absent)})


def _printable(text: str) -> str:
    """A neighbour chooses its own name, and must not write control codes to the terminal."""
    return text if text.isprintable() else "".join(char if char.isprintable() else "?" for char in text)


def _counts(evidence: Evidence, scope: Scope, absent: Absent) -> dict[str, int]:
    matching = [link for link in scope.links if evidence.links.get(link) == link + 1]
    doubted = evidence.unconfirmed | evidence.excused
    correct = sum(link not in doubted and link + 1 not in doubted for link in matching)
    return {
        "planned": len(scope.links),
        "correct": correct,
        "unconfirmed": len(matching) - correct,
        "wrong": len(scope.links) - len(matching) - len(absent.missing) - len(absent.unobserved),
        "missing": len(absent.missing),
        "not_observed": len(absent.unobserved),
    }
