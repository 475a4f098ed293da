"""From a build folder and what the devices hear to the moves that mend the cabling."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from fabricgen.api.building import StrPath, collector_paused
from fabricgen.findings import CheckResult
from fabricgen.progress import Progress, silent


def cabling_check(
    folder: StrPath,
    observed: StrPath | Iterable[StrPath],
    *,
    racks: Iterable[str] = (),
    partial: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Compares dumps or cabling plans, as files or folders, with the plan. Returns what `--json` prints."""
    return run_check(folder, observed, racks, partial, progress).to_dict()


def cabling_collect(
    folder: StrPath,
    output: StrPath,
    *,
    racks: Iterable[str] = (),
    switches_only: bool = False,
    accept_new_host_keys: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Writes each device's LLDP neighbours to `output/<device>.json`. Returns what `--json` prints."""
    from fabricgen.cabling.collect import collect_dumps
    from fabricgen.folder.plan_file import load_plan

    with collector_paused():
        plan = load_plan(Path(folder))
    return collect_dumps(
        Path(folder),
        plan,
        Path(output),
        racks=_listed(racks),
        switches_only=switches_only,
        accept_new_host_keys=accept_new_host_keys,
        progress=progress,
    )


def run_check(
    folder: StrPath,
    observed: StrPath | Iterable[StrPath],
    racks: Iterable[str],
    partial: bool,
    progress: Progress,
) -> CheckResult:
    from fabricgen.cabling.check import check_cabling
    from fabricgen.folder.plan_file import load_plan

    paths = [Path(observed)] if isinstance(observed, str | PathLike) else [Path(path) for path in observed]
    with collector_paused():
        return check_cabling(load_plan(Path(folder)), paths, _listed(racks), partial, progress)


def _listed(racks: Iterable[str]) -> list[str]:
    return [racks] if isinstance(racks, str) else list(racks)
