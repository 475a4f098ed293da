"""What is measured: a spec that is planned and rendered in memory, or a build folder."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fabricgen.analysis.comparison import Subject
from fabricgen.analysis.configured import SwitchConfigs, configs_in, first_doubt
from fabricgen.errors import InputError
from fabricgen.folder.plan_file import load_plan
from fabricgen.plan.model import Plan
from fabricgen.planner.assemble import make_plan
from fabricgen.readback.folder import read_switch
from fabricgen.render.files import render_build
from fabricgen.spec.load import Source, load_spec
from fabricgen.verifier.routes import Routes


def subject_of(path: Path) -> Subject:
    if path.is_dir():
        plan = load_plan(path)
        return Subject(plan, partial(configs_in, path, plan))
    source = load_spec(path)
    plan = make_plan(source)
    return Subject(plan, partial(rendered_configs, source, plan))


def rendered(source: Source, plan: Plan) -> Iterator[tuple[str, str | bytes]]:
    templates = source.spec.site.templates
    with source.located():
        yield from render_build(plan, source.folder / templates if templates else None)


def rendered_configs(source: Source, plan: Plan) -> SwitchConfigs:
    """The switches' files as `build` would write them, read back."""
    if plan.design.no_configs:
        return None
    files: dict[str, dict[str, str]] = {device.name: {} for device in plan.switches}
    for path, content in rendered(source, plan):
        device, _, name = path.removeprefix("configs/").partition("/")
        if device not in files:  # the switches come first
            break
        files[device][name] = content if isinstance(content, str) else content.decode()
    switches = {device.name: read_switch(device.name, device.nos, files[device.name]) for device in plan.switches}
    for name, switch in switches.items():
        if doubt := first_doubt(switch):
            raise InputError(
                f"{plan.name}: the config of {name} is not understood ({doubt}), so its routes cannot be "
                "computed. Build the spec and run verify, or compare with --no-traffic."
            )
    return Routes(plan, switches)
