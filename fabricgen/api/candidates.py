"""Plans and renders designs in memory, to measure them."""

import os
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from fabricgen.analysis.comparison import counts_of, traffic_of
from fabricgen.analysis.configured import SwitchConfigs
from fabricgen.analysis.network import Network
from fabricgen.analysis.paths import figures_of
from fabricgen.analysis.search import speed_percent
from fabricgen.analysis.traffic import Study, configured_balancing
from fabricgen.api.building import StrPath
from fabricgen.cost.price_sheet import add_price_sheet
from fabricgen.errors import InputError
from fabricgen.plan.model import Plan
from fabricgen.planner.assemble import make_plan
from fabricgen.progress import silent
from fabricgen.readback.folder import read_switch
from fabricgen.render.files import render_build
from fabricgen.render.templates import Templates
from fabricgen.spec.load import Source, parse_spec
from fabricgen.textio import write_file
from fabricgen.verifier.routes import Routes

Figures = dict[str, Any]
# While all is healthy, the configs of every unpinned candidate route by shortest paths.
_MOST_GPUS_RENDERED = 1024
_HEADER = "# Chosen by fabricgen design, which replaces this file as long as this line is its first."


def priced_plan(source: Source, prices: StrPath | None) -> Plan:
    plan = make_plan(source)
    if prices:
        add_price_sheet(plan.costs, Path(prices))
    return plan


def _rendered(source: Source, plan: Plan) -> Iterator[tuple[str, str | bytes]]:
    templates = source.spec.site.templates
    with source.located():
        yield from render_build(plan, source.folder / templates if templates else None)


def rendered_configs(source: Source, plan: Plan) -> SwitchConfigs:
    """The switches' files as `build` would write them, read back."""
    if plan.design.no_configs:
        return None
    files: dict[str, dict[str, str]] = {device.name: {} for device in plan.switches}
    for path, content in _rendered(source, plan):
        device, _, name = path.removeprefix("configs/").partition("/")
        if device not in files:  # the switches come first
            break
        files[device][name] = content if isinstance(content, str) else content.decode()
    switches = {device.name: read_switch(device.name, device.nos, files[device.name]) for device in plan.switches}
    for name, switch in switches.items():
        if remark := next((remark for remark in switch.remarks if remark.kind != "dangling"), None):
            raise InputError(
                f"{plan.name}: {remark.file} of {name} is not understood ({remark.text}), so its routes cannot be "
                "computed. Build the spec and run verify, or compare with --no-traffic."
            )
    return Routes(plan, switches)


def check_replaceable(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start = file.read(len(_HEADER))
    except OSError:
        return
    if start not in (b"", _HEADER.encode()):
        raise InputError(f"{path} exists, and design did not write it. Name another file, or remove it.")


def _spec_text(spec: Figures) -> str:
    return yaml.safe_dump(spec, sort_keys=False, default_flow_style=None, allow_unicode=True, width=110)


class Trials:
    """The designs that were tried. Those wired alike on different switch models share their measurements."""

    def __init__(self, base: Source | None, study: Study, prices: StrPath | None) -> None:
        if prices and base and (base.spec.costs.price_sheet or base.spec.costs.prices):
            raise InputError("the spec of --like has prices of its own. Remove them, or leave --prices out.")
        self.study, self._prices = study, prices
        self._folder = base.folder if base else Path()
        self.designs: list[Figures] = []
        self.left_out: list[dict[str, str]] = []
        self._specs: dict[str, Figures] = {}
        self._measured: dict[object, Figures] = {}
        self._built: dict[object, str] = {}

    def add(self, spec: Figures) -> None:
        name = spec["name"]
        try:
            source = parse_spec(_spec_text(spec), name, self._folder)
            plan = make_plan(source)
            next(_rendered(source, plan))  # a renderer may refuse the model
            wiring = _wiring(plan)
            if (twin := self._built.setdefault((wiring, spec["switches"]["model"]), name)) != name:
                raise InputError(f"it is wired and routed as {twin} is.")
            if wiring not in self._measured:
                self._measured[wiring] = self._measure(source, plan)
        except InputError as error:
            reason = re.sub(rf"^{re.escape(name)}[:\d]*: ", "", str(error).partition("\n")[0])
            self.left_out.append({"name": name, "reason": reason})
            return
        if self._prices:
            add_price_sheet(plan.costs, Path(self._prices))
        figures = counts_of(plan) | self._measured[wiring]
        self.designs.append(figures | {"speed_percent": speed_percent(figures["traffic"])})
        self._specs[name] = spec

    def _measure(self, source: Source, plan: Plan) -> Figures:
        network = Network(plan)
        slow_to_render = len(network.workers) > _MOST_GPUS_RENDERED and plan.design.paths != "pinned"
        configs = None if slow_to_render else rendered_configs(source, plan)
        study = replace(self.study, balancings=[configured_balancing(plan)])
        return figures_of(network) | traffic_of(network, configs, study, silent)

    def check_fit(self, gpus: int, pick: str | None) -> None:
        reasons = {left["name"]: left["reason"] for left in self.left_out}
        if pick in reasons:
            raise InputError(f"--pick: {pick} is left out: {reasons[pick]}")
        if not self.designs:
            lines = "\n".join(f"  {name}: {reason}" for name, reason in list(reasons.items())[:8])
            raise InputError(f"no design fits {gpus:,} GPUs:\n{lines}")

    def write(self, chosen: Figures, target: Path | None) -> str:
        """The chosen spec's text, which is saved if there is a target."""
        spec = deepcopy(self._specs[chosen["name"]])
        folder = target.parent if target else Path()
        own_sheet = spec.get("costs", {}).get("price_sheet")
        if sheet := self._folder / own_sheet if own_sheet else self._prices:
            spec.setdefault("costs", {})["price_sheet"] = os.path.relpath(Path(sheet).resolve(), folder.resolve())
        body = _spec_text(spec).rstrip()
        text = Templates().render("design/spec.yaml.j2", header=_HEADER, description=chosen["description"], body=body)
        if target:
            if folder.resolve() != self._folder.resolve() and {"hardware", "room", "site"} & spec.keys():
                _check_moved(text, target)
            write_file(target, text)
        return text


def _wiring(plan: Plan) -> object:
    """Pinning changes nothing where there are no parallel links."""
    pinned = plan.design.paths == "pinned" and any(link.lane for link in plan.links)
    links = tuple((link.a.device, link.b.device, link.speed_gbps) for link in plan.links)
    return hash(links), len(links), pinned, plan.design.attachment, plan.roce.transport


def _check_moved(text: str, target: Path) -> None:
    try:
        source = parse_spec(text, str(target), target.parent)
        rendered_configs(source, make_plan(source))
    except InputError as error:
        raise InputError(f"{error}\nThe spec of --like names files beside it. Write the new one there too.") from None
