"""Locks and differences."""

from pathlib import Path
from typing import Any

from fabricgen.api.building import StrPath, announce_planning, collector_paused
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


def diff(old: StrPath, new: StrPath, *, progress: Progress = silent) -> dict[str, Any]:
    """What differs between two build folders, and the work order. Returns what `diff --json` prints."""
    from fabricgen.change.difference import difference

    with collector_paused():
        return difference(Path(old), Path(new), progress)
