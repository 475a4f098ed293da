"""What is measured: a spec that is planned and rendered in memory, or a build folder."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fabricgen.analysis.comparison import Subject
from fabricgen.analysis.configured import SwitchConfigs, configs_in
from fabricgen.errors import InputError
from fabricgen.folder.plan_file import load_plan
from fabricgen.plan.model import Device, Plan
from fabricgen.planner.assemble import make_plan
from fabricgen.readback.folder import read_switch
from fabricgen.render.context import Files
from fabricgen.render.files import checked_context, device_files
from fabricgen.spec.load import Source, load_spec
from fabricgen.verifier.checks.files import first_doubt
from fabricgen.verifier.routes import Routes


def subject_of(path: Path) -> Subject:
    if path.is_dir():
        plan = load_plan(path)
        return Subject(plan, partial(configs_in, path, plan))
    source = load_spec(path)
    plan = make_plan(source)
    return Subject(plan, partial(rendered_configs, source, plan))


def switch_files(source: Source, plan: Plan) -> Iterator[tuple[Device, Files]]:
    """Rendered one switch at a time, as `build` would write them."""
    if plan.design.no_configs:
        return
    with source.located():
        context = checked_context(plan, source.templates)
        for device in plan.switches:
            yield device, device_files(context, device)


def rendered_configs(source: Source, plan: Plan) -> SwitchConfigs:
    if plan.design.no_configs:
        return None
    switches = {}
    for device, files in switch_files(source, plan):
        texts = {name: content if isinstance(content, str) else content.decode() for name, content in files.items()}
        switch = switches[device.name] = read_switch(device.name, device.nos, texts)
        if doubt := first_doubt(switch):
            raise InputError(
                f"{plan.name}: the config of {device.name} is not understood ({doubt.text}), so its routes cannot be "
                "computed. Build the spec and run verify, or compare with --no-traffic."
            )
    return Routes(plan, switches)
