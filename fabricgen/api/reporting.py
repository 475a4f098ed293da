"""From a build folder to one page to look at."""

from collections.abc import Iterable
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from fabricgen.api.building import StrPath, collector_paused
from fabricgen.progress import Progress, silent


def report(
    folder: StrPath,
    *,
    output: StrPath | None = None,
    observed: StrPath | Iterable[StrPath] = (),
    failures: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Writes the HTML report, by default as `report.html` in the folder. Returns what `report --json` prints.

    `ok` is false if a check found an error. In `checks`, one that did not run has the status "skipped".
    """
    from fabricgen.folder.plan_file import load_configured_plan, load_plan
    from fabricgen.reporter.evidence import gather
    from fabricgen.reporter.fabric_page import fabric_html
    from fabricgen.reporter.page import check_target, write_page

    target = Path(folder) / "report.html" if output is None else Path(output)
    dumps = [Path(observed)] if isinstance(observed, str | PathLike) else [Path(path) for path in observed]
    with collector_paused():
        plan = (load_configured_plan if failures else load_plan)(Path(folder))
        check_target(target)
        evidence = gather(Path(folder), plan, dumps, failures, progress)
        size_bytes = write_page(target, fabric_html(plan, evidence))
    findings = [asdict(finding) for check in evidence.checks for finding in check.findings]
    return {
        "ok": all(finding["severity"] != "error" for finding in findings),
        "findings": findings,
        "checks": [check.to_dict() for check in evidence.checks],
        "output": str(target),
        "size_bytes": size_bytes,
    }
