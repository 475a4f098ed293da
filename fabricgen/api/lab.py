"""Runs a build in network namespaces, or writes it out for containerlab."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fabricgen.api.building import StrPath, collector_paused
from fabricgen.errors import InputError
from fabricgen.progress import Progress, silent

if TYPE_CHECKING:
    from fabricgen.findings import CheckResult

PATIENCE_S = 45.0  # well above BGP's hold time and its wait before connecting again


def lab_up(folder: StrPath, *, blank: bool = False, progress: Progress = silent) -> dict[str, Any]:
    """Starts the folder's lab, which runs until `lab_down`. Returns what `lab up --json` prints.

    With `blank`, the nodes have only their management addresses, and wait for `deploy`.
    """
    from fabricgen.folder.plan_file import load_configured_plan
    from fabricgen.lab.start import started

    plan = load_configured_plan(Path(folder))
    with started(Path(folder), plan, blank=blank, stay=True, progress=progress):
        counts = {"switches": len(plan.switches), "servers": len(plan.servers), "links": len(plan.links)}
    return {"name": plan.name, "folder": str(folder), "blank": blank, **counts}


def lab_test(
    folder: StrPath,
    *,
    failures: bool = True,
    down: Sequence[str] = (),
    patience_s: float = PATIENCE_S,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Tests the folder's running lab with real packets. Returns what `lab test --json` prints.

    `down` names the `DEVICE`s and `DEVICE:PORT`s to fail together, in place of the usual single failures.
    A fault is reported once the lab has not changed for `patience_s`.
    """
    return lab_check(Path(folder), failures, down, patience_s, progress).to_dict()


def lab_check(
    folder: Path, failures: bool, down: Sequence[str], patience_s: float, progress: Progress
) -> "CheckResult":
    from fabricgen.folder.plan_file import load_configured_plan
    from fabricgen.lab.trial import run_trial

    if down and not failures:
        raise InputError("--down names a failure, and --no-failures forbids one. Drop one of the two.")
    if not 0 < patience_s < float("inf"):
        raise InputError("--patience must be a number of seconds above 0.")
    plan = load_configured_plan(folder)
    return run_trial(folder, plan, failures=failures, down=down, patience_s=patience_s, progress=progress)


def lab_down(folder: StrPath) -> dict[str, Any]:
    """Ends the folder's lab, if it has one. Returns what `lab down --json` prints."""
    from fabricgen.lab.start import stop

    return {"folder": str(folder), "was_running": stop(Path(folder))}


def export_containerlab(
    folder: StrPath,
    output: StrPath | None = None,
    *,
    frr_image: str = "",
    sonic_image: str = "",
    cumulus_image: str = "",
) -> dict[str, Any]:
    """Writes a topology, by default to `export/containerlab` in the build folder. Returns what `--json` prints.

    A switch is an FRR container unless the image of its NOS is given.
    """
    from fabricgen.folder.plan_file import load_configured_plan
    from fabricgen.folder.writer import export_folder, write_build
    from fabricgen.lab.containerlab import FRR_IMAGE, make_export

    source = Path(folder)
    target = export_folder(Path(folder), "containerlab", output)
    given = {"frr": frr_image or FRR_IMAGE, "sonic": sonic_image, "cumulus": cumulus_image}
    with collector_paused():
        plan = load_configured_plan(source)
        export = make_export(source, plan, {kind: image for kind, image in given.items() if image})
    kept = write_build(target, export.files.items())
    return {
        "folder": str(target),
        "topology": str(target / export.topology),
        "nodes": len(plan.devices),
        "links": len(plan.links),
        "warnings": export.warnings + [f"a file had been edited, and is kept as {target / name}" for name in kept],
    }
