"""From a build folder to the answer to "is it safe to push?"."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fabricgen.api.building import StrPath, collector_paused
from fabricgen.findings import CheckResult
from fabricgen.progress import Progress, silent


def verify(
    folder: StrPath,
    *,
    failures: bool = False,
    down: Sequence[str] = (),
    batfish: str | None = None,
    junit: StrPath | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Proves the folder's configs offline. Returns what `verify --json` prints.

    `down` holds `DEVICE` or `DEVICE:PORT`, `batfish` is a server's `HOST[:PORT]`, and `junit` a file to write.
    """
    items = [down] if isinstance(down, str) else down
    report = None if junit is None else Path(junit)
    return run_verify(Path(folder), failures, items, batfish, report, progress).to_dict()


def run_verify(
    folder: Path,
    failures: bool,
    down: Sequence[str],
    batfish: str | None,
    junit: Path | None,
    progress: Progress,
) -> CheckResult:
    from fabricgen.folder.plan_file import load_configured_plan
    from fabricgen.textio import write_file
    from fabricgen.verifier.junit import junit_xml
    from fabricgen.verifier.proof import prove

    with collector_paused():
        plan = load_configured_plan(folder)
        if batfish is not None:
            _require_batfish(batfish)
        result = prove(folder, plan, failures, down, progress).result
    if batfish is not None:
        from fabricgen.batfish.check import run_batfish

        understood = result.facts["checks"][0]["status"] == "passed"
        _merge_batfish(result, run_batfish(folder, plan, batfish, progress) if understood else None)
    if junit:
        write_file(junit, junit_xml(result))
    return result


def _require_batfish(address: str) -> None:
    """Fails before the long work, not after it."""
    from fabricgen.batfish.address import parse_address
    from fabricgen.batfish.client import probe

    probe(parse_address(address))


def _merge_batfish(result: CheckResult, answer: CheckResult | None) -> None:
    row = {"name": "batfish", "title": "Batfish agrees", "status": "skipped", "reason": "a file is not understood"}
    if answer:
        result.findings += answer.findings
        result.facts |= answer.facts
        row |= {"status": "passed" if answer.ok else "failed", "reason": ""}
    result.facts["checks"].append(row)
