"""Plans and measures the designs that `design` tries."""

import re
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from fabricgen.analysis.comparison import counts_of, traffic_of
from fabricgen.analysis.network import Network
from fabricgen.analysis.paths import path_figures
from fabricgen.analysis.search import speed_percent
from fabricgen.analysis.traffic import Study, configured_balancing
from fabricgen.api.subjects import rendered_configs, switch_files
from fabricgen.cost.price_sheet import add_price_sheet
from fabricgen.errors import InputError
from fabricgen.parallel import parallel_map
from fabricgen.plan.model import Plan
from fabricgen.planner.assemble import make_plan
from fabricgen.progress import Progress, silent
from fabricgen.spec.load import Source, parse_spec

Figures = dict[str, Any]
# While all is healthy, the configs of every unpinned candidate route by shortest paths.
_MOST_GPUS_RENDERED = 1024
# Below these sizes a fork costs more than it saves, and above them a plan for each core may not fit in memory.
_GPUS_IN_PARALLEL = range(128, 16_385)


class _Planned(NamedTuple):
    spec: Figures
    wiring: Hashable
    counts: Figures


def spec_text(spec: Figures) -> str:
    return yaml.safe_dump(spec, sort_keys=False, default_flow_style=None, allow_unicode=True, width=110)


class Trials:
    """By name, `specs` holds each design that could be planned, and `left_out` why one is not ranked.

    Designs that are wired alike on different switch models share their measurements.
    """

    def __init__(self, folder: Path, study: Study, prices: Path | None, progress: Progress) -> None:
        self._folder, self._study, self._prices, self._progress = folder, study, prices, progress
        self.specs: dict[str, Figures] = {}
        self.left_out: dict[str, str] = {}

    def run(self, specs: list[Figures], gpus: int, pick: str | None) -> list[Figures]:
        planned = self._plan_all(specs, gpus in _GPUS_IN_PARALLEL)
        measured = self._measure_all(planned, gpus in _GPUS_IN_PARALLEL)
        if pick in self.left_out:
            raise InputError(f"--pick: {pick} is left out: {self.left_out[pick]}")
        if not measured:
            lines = "\n".join(f"  {name}: {reason}" for name, reason in list(self.left_out.items())[:8])
            raise InputError(f"no design fits {gpus:,} GPUs:\n{lines}")
        return [trial.counts | measured[trial.wiring] for name, trial in planned.items() if name not in self.left_out]

    def _plan_all(self, specs: list[Figures], pays: bool) -> dict[str, _Planned]:
        planned = {}
        built: dict[Hashable, str] = {}
        for number, (spec, trial) in enumerate(zip(specs, parallel_map(self._plan, specs, pays=pays), strict=True), 1):
            name = spec["name"]
            self._progress(f"tried {name} ({number} of {len(specs)})")
            if isinstance(trial, str):
                self.left_out[name] = trial
            elif (twin := built.setdefault((trial.wiring, spec["switches"]["model"]), name)) != name:
                self.left_out[name] = f"it is wired and routed as {twin} is."
            else:
                planned[name], self.specs[name] = trial, trial.spec
        return planned

    def _measure_all(self, planned: dict[str, _Planned], pays: bool) -> dict[Hashable, Figures]:
        """Where the first design of a wiring is refused, the next takes its place."""
        measured: dict[Hashable, Figures] = {}
        while True:
            firsts: dict[Hashable, str] = {}
            for name, trial in planned.items():
                if name not in self.left_out and trial.wiring not in measured:
                    firsts.setdefault(trial.wiring, name)
            if not (names := list(firsts.values())):
                return measured
            results = zip(names, parallel_map(self._measure, names, pays=pays), strict=True)
            for number, (name, figures) in enumerate(results, 1):
                self._progress(f"measured {name} ({number} of {len(names)})")
                if isinstance(figures, str):
                    self.left_out[name] = figures
                else:
                    measured[planned[name].wiring] = figures

    def _made(self, spec: Figures) -> tuple[Source, Plan]:
        source = parse_spec(spec_text(spec), spec["name"], self._folder)
        return source, make_plan(source)

    def _plan(self, spec: Figures) -> _Planned | str:
        try:
            source, plan = self._made(spec)
            if smaller := _with_smaller_leaves(spec, plan):
                with suppress(InputError):
                    other_source, other = self._made(smaller)
                    if len(other.switches) <= len(plan.switches) and len(other.links) < len(plan.links):
                        spec, source, plan = smaller, other_source, other
            next(switch_files(source, plan), None)  # a renderer may refuse the model
        except InputError as error:
            return _reason(spec["name"], error)
        if self._prices:
            add_price_sheet(plan.costs, self._prices)
        return _Planned(spec, _wiring(plan), counts_of(plan))

    def _measure(self, name: str) -> Figures | str:
        source, plan = self._made(self.specs[name])
        network = Network(plan)
        slow_to_render = len(network.workers) > _MOST_GPUS_RENDERED and plan.design.paths != "pinned"
        try:
            configs = None if slow_to_render else rendered_configs(source, plan)
        except InputError as error:
            return _reason(name, error)
        traffic = traffic_of(network, configs, replace(self._study, balancings=[configured_balancing(plan)]), silent)
        return path_figures(network) | traffic | {"speed_percent": speed_percent(traffic["traffic"])}


def _reason(name: str, error: InputError) -> str:
    return re.sub(rf"^{re.escape(name)}[:\d]*: ", "", str(error).partition("\n")[0])


def _with_smaller_leaves(spec: Figures, plan: Plan) -> Figures | None:
    """A tree's leaf gets the uplinks of a full one, while a ZCube is cut to fit. This cuts the tree to fit too.

    A power of two lets few spines share the uplinks evenly.
    """
    if plan.design.shape.get("tiers", 1) == 1 or plan.design.spare_servers < len(plan.servers):
        return None
    fullest = max(Counter(link.b.device for link in plan.links if link.nic).values())
    return spec | {"topology": spec["topology"] | {"nics_per_leaf": max(2, 1 << (fullest - 1).bit_length())}}


def _wiring(plan: Plan) -> Hashable:
    """Pinning changes nothing where there are no parallel links."""
    pinned = plan.design.paths == "pinned" and any(link.lane for link in plan.links)
    links = tuple((link.a.device, link.b.device, link.speed_gbps) for link in plan.links)
    return hash(links), len(links), pinned, plan.design.attachment, plan.roce.transport
