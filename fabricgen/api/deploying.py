"""From a build folder to live devices. Each function returns what its command's `--json` prints."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from fabricgen.api.building import StrPath, collector_paused
from fabricgen.errors import InputError
from fabricgen.progress import Progress

if TYPE_CHECKING:
    from fabricgen.deployer.options import Options
    from fabricgen.plan.model import Plan

Consent = bool | Callable[[dict[str, Any]], bool]


class Settings(TypedDict, total=False):
    """The commands' options. docs/deploy.md describes them."""

    limit: str
    forks: int
    batch_size: int | None
    force: bool
    adopt: bool
    links_may_drop: bool
    accept_new_host_keys: bool
    confirm_s: float | None
    timeout_s: float | None
    quiet_s: float | None
    progress: Progress


def deploy(
    folder: StrPath, *, check: bool = False, yes: Consent = False, **settings: Unpack[Settings]
) -> dict[str, Any]:
    """Verifies the build and pushes it. `yes` may be a function, which is shown the plan and decides."""
    from fabricgen.deployer.rollout import Rollout
    from fabricgen.verifier.proof import prove

    ask = _asker(check, yes)
    plan, options = _opened(folder, settings)
    options.progress("Verifying the build.")
    with collector_paused():
        verdict = prove(Path(folder), plan, failures=False).result
    if not verdict.ok:
        options.progress("The build fails `fabricgen verify`, so no device was contacted.")
        return {"ok": False, "findings": verdict.to_dict()["findings"], "devices": [], "batches": []}
    return Rollout(Path(folder), plan, options).run(check, ask).to_dict()


def rollback(
    folder: StrPath, *, check: bool = False, yes: Consent = False, **settings: Unpack[Settings]
) -> dict[str, Any]:
    """Gives the devices that the last deploy changed their earlier configs, with the safeguards of a push."""
    from fabricgen.deployer.rollout import Rollout

    ask = _asker(check, yes)
    return Rollout(Path(folder), *_opened(folder, settings), restoring=True).run(check, ask).to_dict()


def status(folder: StrPath, **settings: Unpack[Settings]) -> dict[str, Any]:
    """Drift, ports, BGP sessions, and PFC and watchdog counters, against the plan."""
    from fabricgen.deployer.status import read_status

    return read_status(Path(folder), *_opened(folder, settings)).to_dict()


def drain(folder: StrPath, switch: str, **settings: Unpack[Settings]) -> dict[str, Any]:
    """Moves all traffic off a switch, unless that would cut NICs off."""
    from fabricgen.deployer.draining import set_service

    plan, options = _opened(folder, settings)
    return set_service(Path(folder), plan, switch, options, drained=True).to_dict()


def undrain(folder: StrPath, switch: str, **settings: Unpack[Settings]) -> dict[str, Any]:
    """Puts a drained switch back in service."""
    from fabricgen.deployer.draining import set_service

    plan, options = _opened(folder, settings)
    return set_service(Path(folder), plan, switch, options, drained=False).to_dict()


def _asker(check: bool, yes: Consent) -> Callable[[dict[str, Any]], bool]:
    if not (check or yes):
        raise InputError("this changes live devices. Pass yes=True to go on, or check=True to see the changes.")
    return yes if callable(yes) else lambda preview: True


def _opened(folder: StrPath, settings: Settings) -> tuple["Plan", "Options"]:
    from fabricgen.deployer.options import Options
    from fabricgen.folder.plan_file import load_configured_plan

    options = Options(**settings)
    with collector_paused():
        return load_configured_plan(Path(folder)), options
