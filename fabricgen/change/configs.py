"""Which devices' files differ between two builds, and whether pushing them interrupts traffic."""

from pathlib import Path
from typing import Any

from fabricgen.deployer.impact import Impact, impact
from fabricgen.errors import InputError
from fabricgen.parallel import parallel_map
from fabricgen.plan.model import Device
from fabricgen.progress import Progress
from fabricgen.textio import read_text

_BATCH_DEVICES = 32
_SLOW_FROM_DEVICES = 1024


def config_changes(
    old_folder: Path, new_folder: Path, pairs: list[tuple[Device, Device]], progress: Progress
) -> list[dict[str, Any]]:
    """The verdict is the one that `deploy --check` gives on a device that runs the old files."""
    slow, changes = len(pairs) >= _SLOW_FROM_DEVICES, []
    found = parallel_map(lambda pair: _change(old_folder, new_folder, *pair), pairs, pays=slow, batch=_BATCH_DEVICES)
    for number, change in enumerate(found):
        if change:
            changes.append(change)
        if slow and number % _SLOW_FROM_DEVICES == 0:
            progress(f"Comparing configs: {number:,} of {len(pairs):,} devices.")
    return changes


def _change(old_folder: Path, new_folder: Path, old: Device, new: Device) -> dict[str, Any] | None:
    before, after = _files(old_folder, old), _files(new_folder, new)
    files = sorted(name for name in before | after if before.get(name) != after.get(name))
    if not files:
        return None
    if old.nos == new.nos:
        found = impact(new.nos or "server", before, after)
    else:
        found = Impact([], True, f"{new.nos} must be installed in place of {old.nos}")
    return {
        "device": new.name,
        "files": files,
        "changed": found.changed,
        "interrupts": found.disruptive,
        "reason": found.why,
    }


def _files(folder: Path, device: Device) -> dict[str, str]:
    configs = folder / "configs" / device.name
    if not configs.is_dir():
        raise InputError(f"{configs} is missing. Build the folder again from its spec.")
    return {
        path.name: read_text(path) for path in configs.iterdir() if path.is_file() and not path.name.startswith(".")
    }
