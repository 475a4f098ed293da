"""Gathers each device's LLDP neighbours through Ansible."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fabricgen.cabling.ports import Ports
from fabricgen.cabling.scope import Scope
from fabricgen.deployer.runner import HostResult, run_playbook
from fabricgen.errors import InputError
from fabricgen.plan.model import Plan
from fabricgen.progress import Progress


def collect_dumps(
    folder: Path,
    plan: Plan,
    output: Path,
    *,
    racks: Sequence[str],
    switches_only: bool,
    accept_new_host_keys: bool,
    progress: Progress,
) -> dict[str, Any]:
    if any(model.infiniband for model in plan.switch_models.values()):
        raise InputError(
            "InfiniBand has no LLDP. On a host of the fabric, run `ibnetdiscover > fabric.txt`, and then: "
            f"fabricgen cabling check {folder} fabric.txt"
        )
    ports = Ports(plan)
    names = [name for name in Scope(ports, racks).devices() if not (switches_only and ports.devices[name].is_server)]
    if not names:
        raise InputError(f"no link has an end in rack {', '.join(racks)}, so there is nothing to collect.")
    if output.resolve() == folder.resolve():
        raise InputError(f"{output} is the build folder. Give the dumps a folder of their own with -o.")
    _set_aside(output, names)
    progress(f"asking {len(names):,} devices for their neighbours")
    variables = {
        "fabricgen_observed": str(output.resolve()),
        "fabricgen_hosts": names,
        "fabricgen_accept_new_host_keys": accept_new_host_keys,
    }
    results = run_playbook(folder, "collect.yml", variables=variables, progress=progress)
    unasked = HostResult("failed", "it is not in the inventory. Build the folder again from its spec.")
    outcomes = {name: results.get(name, unasked) for name in names}
    failed = [
        {"device": name, "state": result.state, "message": result.message}
        for name, result in outcomes.items()
        if result.state != "ok"
    ]
    collected = [name for name, result in outcomes.items() if result.state == "ok"]
    return {"ok": not failed, "folder": str(output), "collected": collected, "failed": failed}


def _set_aside(output: Path, names: list[str]) -> None:
    """An earlier dump must not vouch for a device that does not answer now. The check passes over hidden files."""
    try:
        output.mkdir(parents=True, exist_ok=True)
        for name in names:
            if (dump := output / f"{name}.json").is_file():
                (output / ".previous").mkdir(exist_ok=True)
                dump.replace(output / ".previous" / dump.name)
    except OSError as error:
        raise InputError(f"{output}: cannot keep the dumps there: {error.strerror}. Name another folder.") from None
