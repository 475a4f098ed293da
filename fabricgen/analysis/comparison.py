"""All the figures of one design, and what to know before setting designs side by side."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from fabricgen import parallel
from fabricgen.analysis.configured import SwitchConfigs, route_source
from fabricgen.analysis.network import Network
from fabricgen.analysis.paths import path_figures
from fabricgen.analysis.traffic import Study, configured_balancing, study_traffic
from fabricgen.cost.summary import costs_of
from fabricgen.hardware.model import SwitchModel
from fabricgen.plan.model import Plan
from fabricgen.progress import Progress, silent

Figures = dict[str, Any]
# Smaller designs are not worth a fork. Larger ones take so long that each should tell its progress.
_LINKS_IN_PARALLEL = range(512, 20_000)


class Subject(NamedTuple):
    """A design to measure. Reading its `configs` takes long, and only traffic needs them."""

    plan: Plan
    configs: Callable[[], SwitchConfigs]


def counts_of(plan: Plan) -> Figures:
    cost = costs_of(plan)
    quantities = {name: category["quantity"] for name, category in cost["categories"].items()}
    return {
        "name": plan.name,
        "topology": plan.design.kind,
        "description": plan.design.summary,
        "servers": len(plan.servers),
        "spare_servers": plan.design.spare_servers,
        "gpus": sum(device.gpus for device in plan.servers),
        "nic_gbps": sum(link.speed_gbps for link in plan.links if link.nic),
        "switches": quantities["switch"],
        "links": len(plan.links),
        "server_links": sum(link.nic > 0 for link in plan.links),
        "switch_gbps": sum(_capacity_gbps(plan.switch_models[device.model]) for device in plan.switches),
        "link_gbps": sum(link.speed_gbps for link in plan.links),
        "optics": quantities.get("optic", 0),
        "cables": quantities.get("cable", 0),
        "capex": cost["capex"],
        "power_w": cost["power_w"],
        "cost": cost,
    }


def _capacity_gbps(model: SwitchModel) -> int:
    return len(model.cages) * max(mode.split * mode.speeds_gbps[0] for mode in model.modes)


def traffic_of(network: Network, configs: SwitchConfigs, study: Study, progress: Progress) -> Figures:
    plan = network.plan
    progress(f"{plan.name}: routes")
    origin, routes_without = route_source(network, configs)
    results, notes = study_traffic(network, routes_without, study, progress)
    if plan.design.no_configs:
        notes.append("It has no configs, so its traffic runs on shortest paths.")
    return _traffic_figures(plan, origin, study.all_seeds, results, notes)


def _traffic_figures(plan: Plan, origin: str | None, seeds: range, results: list[Figures], notes: list[str]) -> Figures:
    return {
        "routes": origin,
        "paths": plan.design.paths,
        "configured_balancing": configured_balancing(plan),
        "seeds": list(seeds),
        "traffic": results,
        "notes": notes,
    }


def is_oversized(design: Figures) -> bool:
    """Whether it pays for links between switches that its servers do not need."""
    return bool(design["links"] > design["server_links"] and 4 * design["spare_servers"] >= design["servers"])


def _design_figures(subject: Subject, study: Study | None, progress: Progress) -> Figures:
    plan, network = subject.plan, Network(subject.plan)
    figures = counts_of(plan)
    if study:
        progress(f"{plan.name}: configs")
        figures |= traffic_of(network, subject.configs(), study, progress)
    else:
        figures |= _traffic_figures(plan, None, range(0), [], [])
    progress(f"{plan.name}: paths")
    figures |= path_figures(network)
    if figures["unreachable_percent"]:
        figures["notes"].append(
            f"The fabric does not join {figures['unreachable_percent']:.1f}% of GPU pairs. Their paths and traffic "
            "cross rails through NVLink, which is taken to have no limit."
        )
    if is_oversized(figures):
        figures["notes"].append(
            f"Its switches and the links between them are sized for {len(plan.servers) + figures['spare_servers']:,} "
            f"servers, and it has {len(plan.servers):,}, so it costs more than a fabric that is cut to fit."
            + (" A lower topology.nics_per_leaf gives a leaf fewer uplinks." if plan.design.kind != "zcube" else "")
        )
    return figures


def side_by_side(paths: list[Path], subjects: list[Subject], study: Study | None, progress: Progress) -> Figures:
    """With a design for each core the designs run side by side. Otherwise the cases of each design's traffic do."""
    largest = max(len(subject.plan.links) for subject in subjects)
    pays = study is not None and largest in _LINKS_IN_PARALLEL and len(subjects) >= parallel.cores() > 1
    names = [subject.plan.name for subject in subjects]
    if pays:
        progress(f"measuring {', '.join(names)}")
    results = parallel.parallel_map(
        lambda subject: _design_figures(subject, study, silent if pays else progress), subjects, pays=pays
    )
    designs = []
    for path, name, figures in zip(paths, names, results, strict=True):
        progress(f"{name}: done")
        # Variants of one spec often keep its name.
        designs.append(figures | {"name": name if names.count(name) == 1 else f"{name} ({path})", "source": str(path)})
    return {"designs": designs, "notes": _notes(designs)}


def _notes(designs: list[Figures]) -> list[str]:
    notes = [f"{design['name']}: {note}" for design in designs for note in (*design["cost"]["notes"], *design["notes"])]
    if len(designs) > 1 and any(design["capex"] is None for design in designs):
        notes.append("A design with unpriced parts may cost more than any other here. Do not rank these by cost.")
    differences = {
        "are priced in different currencies": lambda design: design["cost"]["currency"],
        "have different numbers of GPUs": lambda design: design["gpus"],
        "have different NIC bandwidth": lambda design: design["nic_gbps"],
        "count different hardware in the cost of ownership": lambda design: design["cost"]["tco"]["covers"],
    }
    notes += [f"The designs {text}." for text, figure in differences.items() if len(set(map(figure, designs))) > 1]
    return notes
