"""What a push would make of a change of files, worked out by the code that runs on the device."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

from fabricgen.errors import InputError
from fabricgen.resources import PLAYBOOKS

_PACKAGE = "fabric_device"
_WHY = {
    "save": "only the saved config changes",
    "patch": "patched while the switch forwards",
    "restart-bgp": "BGP restarts, so the switch is drained",
    "reload": "SONiC reloads, so the switch is drained",
    "apply": "applied while the switch forwards",
    "drain-apply": "ports or BGP sessions may reset, so the switch is drained",
    "files": "only files change",
    "files-and-nics": "the NICs are set up again",
}


@dataclass(frozen=True, slots=True)
class Impact:
    """`changed` names the parts that differ. A SONiC switch that declines a patch is reloaded all the same."""

    changed: list[str]
    disruptive: bool
    why: str


class _PushedHost:
    """A device that remembers the old files as its last push."""

    def __init__(self, intent: dict[str, Any]) -> None:
        self._pushed = {"intent": intent}

    def recall(self, name: str) -> dict[str, Any]:
        return self._pushed if name == "pushed" else {}


@cache
def _device_code(name: str) -> Any:
    if _PACKAGE not in sys.modules:
        spec = spec_from_file_location(_PACKAGE, PLAYBOOKS / "roles/fabricgen/module_utils" / _PACKAGE / "__init__.py")
        assert spec
        sys.modules[_PACKAGE] = module_from_spec(spec)
    return import_module(f"{_PACKAGE}.{name}")


def impact(kind: str, old: Mapping[str, str], new: Mapping[str, str]) -> Impact:
    """`kind` is sonic, cumulus or server. The mappings hold one device's files by name."""
    if old == new:
        return Impact([], False, "unchanged")
    try:
        running, intent = (_device_code("intent").intent_of(kind, files) for files in (old, new))
    except ValueError as error:
        raise InputError(f"cannot read a device's files: {error}. Build the folder again.") from None
    device = _device_code("steps").device_of(kind, _PushedHost(running), intent)
    target = device.target(running)
    depth = {"sonic": slice(1, 2), "cumulus": slice(0, 2), "server": slice(0, 1)}[kind]
    paths = _device_code("trees").changed_paths(running, target)
    changed = list(dict.fromkeys(" ".join(path[depth] or path) for path in paths))
    if not changed:
        return Impact([], False, "only management or comments differ, and a push leaves those alone")
    way = device.way(running, target)
    return Impact(changed, way.disruptive, _WHY[way.name])
