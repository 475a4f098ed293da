"""All the figures of one design, and what to know before setting designs side by side."""

from typing import Any

from fabricgen.analysis.configured import SwitchConfigs, route_source
from fabricgen.analysis.network import Network
from fabricgen.analysis.paths import figures_of
from fabricgen.analysis.traffic import Study, configured_balancing, study_traffic
from fabricgen.cost.summary import costs_of
from fabricgen.hardware.model import SwitchModel
from fabricgen.plan.model import Plan
from fabricgen.progress import Progress

Figures = dict[str, Any]


def counts_of(plan: Plan) -> Figures:
    cost = costs_of(plan)
    quantities = {name: category["quantity"] for name, category in cost["categories"].items()}
    return {
        "name": plan.name,
        "topology": plan.design.kind,
        "description": plan.design.summary,
        "gpus": sum(device.gpus for device in plan.servers),
        "nic_gbps": sum(link.speed_gbps for link in plan.links if link.nic),
        "switches": quantities["switch"],
        "links": len(plan.links),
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
    return {
        "routes": origin,
        "paths": plan.design.paths,
        "configured_balancing": configured_balancing(plan),
        "seeds": list(range(study.seed, study.seed + study.seeds)),
        "traffic": results,
        "notes": notes,
    }


def design_figures(plan: Plan, configs: SwitchConfigs, study: Study | None, progress: Progress) -> Figures:
    progress(f"{plan.name}: paths")
    network = Network(plan)
    figures = counts_of(plan) | figures_of(network)
    figures |= traffic_of(network, configs, study, progress) if study else {"routes": None, "traffic": [], "notes": []}
    if figures["unreachable_percent"]:
        figures["notes"].append(
            f"The fabric does not join {figures['unreachable_percent']:.1f}% of GPU pairs. Their paths and traffic "
            "cross rails through NVLink, which is taken to have no limit."
        )
    return figures


def side_by_side(designs: list[Figures]) -> Figures:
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
    return {"designs": designs, "notes": notes}
