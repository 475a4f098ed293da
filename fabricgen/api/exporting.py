"""From a build folder to the files that installers and other tools take."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fabricgen.api.batfish import export_batfish
from fabricgen.api.building import StrPath, collector_paused
from fabricgen.api.lab import export_containerlab
from fabricgen.api.ztp import export_ztp
from fabricgen.errors import InputError, suggest
from fabricgen.progress import Progress, silent

if TYPE_CHECKING:
    from fabricgen.plan.model import Plan

FORMATS = {
    "workbook": "Write the installers' XLSX workbook, with a sheet a rack in pulling order.",
    "labels": "Write a label for each end of each cable, as CSV.",
    "drawings": "Write the floor plan and the rack elevations as SVG.",
    "netbox": "Write CSV files for NetBox's bulk import.",
    "cvt": "Write the point-to-point sheet for NVIDIA's Cable Validation Tool.",
    "slurm": "Write Slurm's topology.conf.",
}
_WITH_OPTIONS: dict[str, Callable[..., dict[str, Any]]] = {
    "batfish": export_batfish,
    "containerlab": export_containerlab,
    "ztp": export_ztp,
}


def export(
    format: str,
    folder: StrPath,
    output: StrPath | None = None,
    *,
    progress: Progress = silent,
    **options: Any,
) -> dict[str, Any]:
    """Writes any format of the `export` command, whose own options are keywords. Returns what `--json` prints.

    `output` is a folder, by default `export/<format>` in the build folder, or the name of an export's only file.
    """
    from fabricgen.folder.plan_file import load_plan
    from fabricgen.folder.writer import write_build
    from fabricgen.textio import write_file

    if format in _WITH_OPTIONS:
        return _WITH_OPTIONS[format](folder, output=output, **options)
    if format not in FORMATS:
        raise InputError(f'there is no export format "{format}". {suggest(format, [*FORMATS, *_WITH_OPTIONS])}')
    if options:
        raise TypeError(f"export {format} takes no option {min(options)!r}")
    with collector_paused():
        plan = load_plan(Path(folder))
        _check_room(plan, folder)
        files = _files(format, plan, progress)
    target = Path(folder, "export", format) if output is None else Path(output)
    kept = []
    if output is None:
        kept = write_build(target, files.items())
    else:  # a folder of the user's choice may hold other exports, so nothing in it counts as stale
        if len(files) == 1 and target.suffix.lower() == Path(*files).suffix and not target.is_dir():
            target, files = target.parent, dict(zip([target.name], files.values(), strict=True))
        for name, content in files.items():
            write_file(target / name, content)
    warnings = [f"the old export had been edited, and is kept as {target / name}" for name in kept]
    if format in ("workbook", "labels") and any(part.kind == "unknown" for part in plan.physical.parts.values()):
        warnings.append("some links have no known part, and are marked unknown. `build` says why.")
    return {"folder": str(target), "files": list(files), "warnings": warnings}


def _check_room(plan: "Plan", folder: StrPath) -> None:
    """Rack names become file and sheet names, and every cable's ends are looked up by name."""
    physical = plan.physical
    racks = {rack.name for rack in physical.racks if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,24}[0-9]", rack.name)}
    placed = {device.name for device in plan.devices if device.rack in racks}
    placed |= {panel.name for panel in physical.panels if panel.rack in racks}
    cables = {cable.name for cable in physical.cables if cable.a.device in placed and cable.b.device in placed}
    whole = len(racks) == len(physical.racks) and len(placed) == len(plan.devices) + len(physical.panels)
    if not whole or len(cables) < len(physical.cables) or not all(cables.issuperset(it.cables) for it in plan.links):
        raise InputError(f"the racks and cables in {folder}/plan.json are damaged. Build the folder again.")


def _files(format: str, plan: "Plan", progress: Progress) -> Mapping[str, str | bytes]:
    from fabricgen.installer import cvt, drawings, labels, netbox, slurm, workbook

    makers: dict[str, Callable[[], Mapping[str, str | bytes]]] = {
        "workbook": lambda: {"cables.xlsx": workbook.workbook(plan, progress)},
        "labels": lambda: {"labels.csv": labels.labels_csv(plan)},
        "drawings": lambda: drawings.drawings(plan),
        "netbox": lambda: netbox.netbox_files(plan),
        "cvt": lambda: {"p2p.xlsx": cvt.point_to_point(plan)},
        "slurm": lambda: {"topology.conf": slurm.topology_conf(plan)},
    }
    return makers[format]()
