"""Figures to choose a design by: for spec files side by side, for a number of GPUs, or for one build."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fabricgen.api.building import StrPath, collector_paused
from fabricgen.errors import InputError
from fabricgen.progress import Progress, silent

if TYPE_CHECKING:
    from fabricgen.analysis.traffic import Study


def _names(given: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name.lower() for name in ([given] if isinstance(given, str) else given)))


def _study(workloads: Sequence[str], flows: StrPath | None, balancing: str | None = None, **options: Any) -> "Study":
    """A file of flows takes the place of the built-in workloads, unless some are named."""
    from fabricgen.analysis.simulation import BALANCINGS
    from fabricgen.analysis.traffic import Study
    from fabricgen.analysis.workloads import WORKLOADS

    chosen = _names(workloads) or ([] if flows else WORKLOADS)
    return Study(chosen, _names(balancing or BALANCINGS), Path(flows) if flows else None, **options)


def compare(
    specs: Sequence[StrPath],
    *,
    traffic: bool = True,
    workloads: Sequence[str] = (),
    flows: StrPath | None = None,
    seed: int = 1,
    seeds: int = 3,
    connections: int = 4,
    crossed: bool = False,
    prices: StrPath | None = None,
    html: StrPath | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Cost, path and traffic figures of each spec file. Returns what `compare --json` prints."""
    from fabricgen.analysis.comparison import design_figures, side_by_side
    from fabricgen.api.candidates import priced_plan, rendered_configs
    from fabricgen.spec.load import load_spec

    paths = [Path(specs)] if isinstance(specs, str | PathLike) else [Path(spec) for spec in specs]
    if not paths:
        raise InputError("there is nothing to compare. Name one spec file or more.")
    if not traffic and (workloads or flows):
        raise InputError("--no-traffic leaves nothing for --workload or --flows to do. Remove one of them.")
    study = _study(workloads, flows, seed=seed, seeds=seeds, connections=connections, crossed=crossed)
    sources = [load_spec(path) for path in paths]
    names = [source.spec.name for source in sources]
    designs = []
    for path, source, name in zip(paths, sources, names, strict=True):
        with collector_paused():
            progress(f"{name}: planning")
            plan = priced_plan(source, prices)
            configs = rendered_configs(source, plan) if traffic else None
            figures = design_figures(plan, configs, study if traffic else None, progress)
        # Variants of one spec often keep its name.
        designs.append(figures | {"name": name if names.count(name) == 1 else f"{name} ({path})", "spec": str(path)})
    result = side_by_side(designs)
    if html:
        from fabricgen.reporter.comparison import write_comparison

        write_comparison(result, Path(html))
    return result


def design(
    gpus: int,
    *,
    like: StrPath | None = None,
    topologies: Sequence[str] = (),
    models: Sequence[str] = (),
    nos: str | None = None,
    workloads: Sequence[str] = (),
    seeds: int = 1,
    prices: StrPath | None = None,
    pick: str | None = None,
    output: StrPath | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Tries the designs that fit, ranks them and chooses one. Returns what `design --json` prints."""
    from fabricgen.analysis.search import candidates, check_pick, choose, rank
    from fabricgen.api.candidates import Trials, check_replaceable
    from fabricgen.spec.load import load_spec

    base = load_spec(Path(like)) if like else None
    target = Path(output) if output else None
    if target:
        check_replaceable(target)
    trials = Trials(base, _study(workloads, None, fail=None, seeds=seeds), prices)
    specs = list(candidates(gpus, base.spec if base else None, _names(topologies), _names(models), nos and nos.lower()))
    check_pick(pick, [spec["name"] for spec in specs])
    for number, spec in enumerate(specs, 1):
        progress(f"trying {spec['name']} ({number} of {len(specs)})")
        with collector_paused():
            trials.add(spec)
    trials.check_fit(gpus, pick)
    designs = rank(trials.designs)
    chosen, reason = choose(designs, pick)
    return {
        "gpus": chosen["gpus"],
        "workloads": list(trials.study.workloads),
        "designs": designs,
        "left_out": trials.left_out,
        "chosen": chosen["name"],
        "reason": reason,
        "spec": trials.write(chosen, target),
        "output": str(target) if target else None,
    }


def costs(folder: StrPath, *, prices: StrPath | None = None, tokens_per_second: float | None = None) -> dict[str, Any]:
    """A build's bill of materials and cost of ownership. Returns what `cost --json` prints."""
    from fabricgen.cost.price_sheet import add_price_sheet
    from fabricgen.cost.summary import costs_of
    from fabricgen.folder.plan_file import load_plan

    if tokens_per_second is not None and not 1e-6 <= tokens_per_second <= 1e15:
        raise InputError(f"--tokens-per-second must be from 1e-6 to 1e15, not {tokens_per_second:g}.")
    with collector_paused():
        plan = load_plan(Path(folder))
    if prices:
        add_price_sheet(plan.costs, Path(prices))
    plan.costs.ownership.tokens_per_second = tokens_per_second or plan.costs.ownership.tokens_per_second
    return {"name": plan.name, **costs_of(plan)}


def traffic(
    folder: StrPath,
    *,
    workloads: Sequence[str] = (),
    flows: StrPath | None = None,
    balancing: str | None = None,
    fail: str | None = None,
    seed: int = 1,
    seeds: int = 3,
    connections: int = 4,
    crossed: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Traffic on the routes of a build's configs. Returns what `traffic --json` prints."""
    from fabricgen.analysis.comparison import traffic_of
    from fabricgen.analysis.configured import configs_in
    from fabricgen.analysis.network import Network
    from fabricgen.folder.plan_file import load_plan

    options = {"seed": seed, "seeds": seeds, "connections": connections, "crossed": crossed}
    study = _study(workloads, flows, balancing, fail=fail or "", **options)
    with collector_paused():
        plan = load_plan(Path(folder))
        return {"name": plan.name, **traffic_of(Network(plan), configs_in(Path(folder), plan), study, progress)}
