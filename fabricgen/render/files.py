"""Every file of a build, one at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

from fabricgen.cost.bom import bom_csv
from fabricgen.folder.plan_file import PLAN_FILE, plan_bytes
from fabricgen.plan.model import Device, Plan
from fabricgen.progress import Progress, silent
from fabricgen.render import cut_sheet, inventory, sheets
from fabricgen.render.context import Context, Files
from fabricgen.render.cumulus.startup import render_cumulus
from fabricgen.render.server.files import check_servers, render_server
from fabricgen.render.sonic.config_db import render_sonic
from fabricgen.render.templates import Templates

_PROGRESS_STEP = 2000
_RENDERERS: dict[str, Callable[[Context, Device], Files]] = {
    "sonic": render_sonic,
    "cumulus": render_cumulus,
    "": render_server,
}


def render_build(
    plan: Plan, user_templates: Path | None = None, progress: Progress = silent
) -> Iterator[tuple[str, str | bytes]]:
    """`plan.json` comes last, since renderers add their warnings to it."""
    if not plan.design.no_configs:
        check_servers(plan)
        context = Context(plan, Templates(user_templates))
        for number, device in enumerate(plan.devices, 1):
            if number % _PROGRESS_STEP == 0:
                progress(f"Writing configs: {number:,} of {len(plan.devices):,} devices.")
            for name, content in _RENDERERS[device.nos](context, device).items():
                yield f"configs/{device.name}/{name}", content
        yield "inventory/hosts.yaml", inventory.hosts_yaml(plan)
    yield "devices.csv", sheets.devices_csv(plan)
    yield "links.csv", sheets.links_csv(plan)
    yield "cables.csv", cut_sheet.cables_csv(plan)
    yield "bom.csv", bom_csv(plan.costs)
    yield "topology.dot", sheets.topology_dot(plan)
    yield PLAN_FILE, plan_bytes(plan)
