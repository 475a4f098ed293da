"""Every file of a build, one at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from fabricgen.cost.bom import bom_csv
from fabricgen.folder.plan_file import PLAN_FILE, plan_bytes
from fabricgen.parallel import parallel_map
from fabricgen.plan.model import Device, Plan
from fabricgen.progress import Progress, silent
from fabricgen.render import cut_sheet, inventory, sheets
from fabricgen.render.context import Context, Files
from fabricgen.render.cumulus.startup import render_cumulus
from fabricgen.render.server.files import check_servers, render_server
from fabricgen.render.sonic.config_db import render_sonic
from fabricgen.render.templates import Templates

_BATCH_DEVICES = 8
_PROGRESS_DEVICES = 2000
_PARALLEL_FROM_LINKS = 40_000  # below it the workers' copies of the plan cost about what they save
_RENDERERS: dict[str, Callable[[Context, Device], Files]] = {
    "sonic": render_sonic,
    "cumulus": render_cumulus,
    "": render_server,
}


def render_build(
    plan: Plan, user_templates: Path | None = None, progress: Progress = silent
) -> Iterator[tuple[str, str | bytes]]:
    """`plan.json` comes last, since renderers add their warnings to it."""
    large = len(plan.links) >= _PARALLEL_FROM_LINKS
    jobs: list[Callable[[], Files]] = [
        lambda: {"links.csv": sheets.links_csv(plan), "topology.dot": sheets.topology_dot(plan)},
        lambda: {"devices.csv": sheets.devices_csv(plan), "cables.csv": cut_sheet.cables_csv(plan)},
        lambda: {"bom.csv": bom_csv(plan.costs)},
    ]
    if not plan.design.no_configs:
        context = checked_context(plan, user_templates)
        jobs.append(lambda: {"inventory/hosts.yaml": inventory.hosts_yaml(plan)})
        jobs += [partial(_configs, context, device) for device in plan.devices]
    done = parallel_map(lambda job: (job(), list(plan.warnings)), jobs, pays=large, batch=_BATCH_DEVICES)
    for number, (files, warnings) in enumerate(done, 1):
        if number % _PROGRESS_DEVICES == 0:
            progress(f"Writing configs: {number / len(jobs):.0%} of {len(plan.devices):,} devices.")
        for warning in warnings:
            plan.warn(warning)
        yield from files.items()
    yield PLAN_FILE, plan_bytes(plan)


def checked_context(plan: Plan, user_templates: Path | None) -> Context:
    check_servers(plan)
    return Context(plan, Templates(user_templates))


def device_files(context: Context, device: Device) -> Files:
    return _RENDERERS[device.nos](context, device)


def _configs(context: Context, device: Device) -> Files:
    return {f"configs/{device.name}/{name}": content for name, content in device_files(context, device).items()}
