"""Locks and differences."""

from pathlib import Path
from typing import Any

from fabricgen.api.building import StrPath, announce_planning, collector_paused
from fabricgen.errors import InputError
from fabricgen.progress import Progress, silent


def lock(
    spec: StrPath, *, replan: bool = False, previous: StrPath | None = None, progress: Progress = silent
) -> dict[str, Any]:
    """Writes the spec's lock file, keeping what an existing one holds. Returns what `lock --json` prints."""
    from fabricgen.change.replanning import all_pins, plan_keeping
    from fabricgen.folder.lock_file import lock_bytes, lock_path
    from fabricgen.spec.load import load_spec
    from fabricgen.textio import write_file

    source, path = load_spec(Path(spec)), lock_path(Path(spec))
    announce_planning(source, progress)
    with collector_paused():
        plan, moved = plan_keeping(source, path, Path(previous) if previous else None, replan)
        write_file(path, lock_bytes(all_pins(plan)))
    return {"lock": str(path), "devices": len(plan.devices), "links": len(plan.links), "moved": moved}


def diff(old: StrPath, new: StrPath, *, output: StrPath | None = None, progress: Progress = silent) -> dict[str, Any]:
    """What differs between two build folders, as `diff --json` prints it. `output` gets the work order as CSV."""
    from fabricgen.change.difference import difference
    from fabricgen.change.text import work_order_csv
    from fabricgen.textio import write_file

    if output and Path(output).suffix.lower() in (".xlsx", ".xls"):
        raise InputError(f"{output}: the work order is a CSV file, which a spreadsheet opens. End its name in .csv.")
    with collector_paused():
        result = difference(Path(old), Path(new), progress)
    if output:
        write_file(Path(output), work_order_csv(result))
    return result
