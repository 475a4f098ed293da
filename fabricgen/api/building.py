"""From nothing to a spec, and from a spec to a build folder."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fabricgen.progress import Progress, silent

if TYPE_CHECKING:
    from fabricgen.spec.load import Source

StrPath = str | PathLike[str]
_SLOW_FROM_SERVERS = 2000


@contextmanager
def collector_paused() -> Iterator[None]:
    """A plan is millions of small objects with no cycles; scanning them again and again doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def announce_planning(source: "Source", progress: Progress) -> None:
    servers = sum(group.places for group in source.spec.servers.all_groups)
    if servers >= _SLOW_FROM_SERVERS:
        progress(f"Planning a fabric for {servers:,} servers.")


def init(gpus: int, *, topology: str = "zcube", nos: str = "sonic") -> str:
    """The text of a commented spec that builds."""
    from fabricgen.api.starter import starter_spec

    return starter_spec(gpus, topology, nos)


def schema() -> dict[str, Any]:
    """The spec's JSON Schema."""
    from fabricgen.spec.schema import json_schema

    return json_schema()


def build(
    spec: StrPath,
    output: StrPath,
    *,
    replan: bool = False,
    previous: StrPath | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Plans the spec file's fabric and writes the build folder. Returns what `build --json` prints.

    `replan` accepts moving what the spec's lock file holds. `previous` is an old build folder to keep much of.
    """
    from fabricgen.change.replanning import plan_keeping
    from fabricgen.folder.lock_file import lock_path
    from fabricgen.folder.writer import derived_files, plan_digest, write_build
    from fabricgen.plan.summary import summarise
    from fabricgen.render.files import render_build
    from fabricgen.spec.load import load_spec

    source = load_spec(Path(spec))
    announce_planning(source, progress)
    plan_before = plan_digest(Path(output))
    with collector_paused(), source.located():
        plan, moved = plan_keeping(source, lock_path(Path(spec)), Path(previous) if previous else None, replan)
        kept = write_build(Path(output), render_build(plan, source.templates, progress))
    summary = summarise(plan)
    summary["folder"] = str(output)
    summary["moved"] = moved
    if moved:
        summary["warnings"].append(
            f"{len(moved):,} locked allocations moved. Update the lock: fabricgen lock {spec} --replan"
        )
    if plan_before != plan_digest(Path(output)) and (stale := derived_files(Path(output))):
        summary["warnings"].append(
            f"the plan has changed, and these still show the old one: {', '.join(stale)}. "
            "Make them again with `export` or `report` before you order or install from them."
        )
    if kept:
        more = f" and {len(kept) - 1} more" if len(kept) > 1 else ""
        summary["warnings"].append(
            f"generated files had been edited by hand. Copies are kept in the build folder: {kept[0]}{more}. "
            "Put such changes under `overrides` in the spec."
        )
    return summary
