"""From a build folder to live devices. Each function returns what its command's `--json` prints.

The arguments are the commands' options, which docs/deploy.md describes. A time of None leaves the default in force.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fabricgen.api.building import StrPath, collector_paused
from fabricgen.deployer import FORKS
from fabricgen.errors import InputError
from fabricgen.progress import Progress, silent

if TYPE_CHECKING:
    from fabricgen.deployer.options import Options
    from fabricgen.plan.model import Plan

Consent = bool | Callable[[dict[str, Any]], bool]


def deploy(
    folder: StrPath,
    *,
    check: bool = False,
    yes: Consent = False,
    limit: str = "",
    force: bool = False,
    adopt: bool = False,
    links_may_drop: bool = False,
    accept_new_host_keys: bool = False,
    batch_size: int | None = None,
    forks: int = FORKS,
    confirm_s: float | None = None,
    timeout_s: float | None = None,
    quiet_s: float | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Verifies the build and pushes it. `yes` may be a function, which is shown the plan and decides."""
    plan, options = _opened(**locals())

    from fabricgen.deployer.rollout import Rollout
    from fabricgen.verifier.proof import prove

    ask = _asker(check, yes)
    progress("Verifying the build.")
    with collector_paused():
        verdict = prove(Path(folder), plan, failures=False).result
    if not verdict.ok:
        progress("The build fails `fabricgen verify`, so no device was contacted.")
        return {"ok": False, "findings": verdict.to_dict()["findings"], "devices": [], "batches": []}
    return Rollout(Path(folder), plan, options).run(check, ask).to_dict()


def rollback(
    folder: StrPath,
    *,
    check: bool = False,
    yes: Consent = False,
    limit: str = "",
    force: bool = False,
    adopt: bool = False,
    links_may_drop: bool = False,
    accept_new_host_keys: bool = False,
    batch_size: int | None = None,
    forks: int = FORKS,
    confirm_s: float | None = None,
    timeout_s: float | None = None,
    quiet_s: float | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Gives the devices that the last deploy changed their earlier configs, with the safeguards of a push."""
    plan, options = _opened(**locals())

    from fabricgen.deployer.rollout import Rollout

    return Rollout(Path(folder), plan, options, restoring=True).run(check, _asker(check, yes)).to_dict()


def status(
    folder: StrPath,
    *,
    limit: str = "",
    accept_new_host_keys: bool = False,
    forks: int = FORKS,
    timeout_s: float | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Drift, ports, BGP sessions, and PFC and watchdog counters, against the plan."""
    plan, options = _opened(**locals())

    from fabricgen.deployer.status import read_status

    return read_status(Path(folder), plan, options).to_dict()


def drain(
    folder: StrPath,
    switch: str,
    *,
    force: bool = False,
    accept_new_host_keys: bool = False,
    timeout_s: float | None = None,
    quiet_s: float | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Moves all traffic off a switch, unless that would cut NICs off."""
    plan, options = _opened(**locals())

    from fabricgen.deployer.draining import set_service

    return set_service(Path(folder), plan, switch, options, drained=True).to_dict()


def undrain(
    folder: StrPath,
    switch: str,
    *,
    accept_new_host_keys: bool = False,
    timeout_s: float | None = None,
    quiet_s: float | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Puts a drained switch back in service."""
    plan, options = _opened(**locals())

    from fabricgen.deployer.draining import set_service

    return set_service(Path(folder), plan, switch, options, drained=False).to_dict()


def _asker(check: bool, yes: Consent) -> Callable[[dict[str, Any]], bool]:
    if not (check or yes):
        raise InputError("this changes live devices. Pass yes=True to go on, or check=True to see the changes.")
    return yes if callable(yes) else lambda preview: True


def _opened(folder: StrPath, **arguments: Any) -> tuple["Plan", "Options"]:
    """Takes all of a function's arguments, and keeps those that are `Options`."""
    from dataclasses import fields

    from fabricgen.deployer.options import Options
    from fabricgen.folder.plan_file import load_configured_plan

    options = Options(**{field.name: arguments[field.name] for field in fields(Options) if field.name in arguments})
    with collector_paused():
        return load_configured_plan(Path(folder)), options
