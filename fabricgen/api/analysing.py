"""Figures to choose a design by: for specs or builds side by side, or for a number of GPUs."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from fabricgen.api.building import StrPath, collector_paused
from fabricgen.errors import InputError
from fabricgen.progress import Progress, silent


def _names(given: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name.lower() for name in ([given] if isinstance(given, str) else given)))


def compare(
    specs: StrPath | Iterable[StrPath],
    *,
    traffic: bool = True,
    workloads: Iterable[str] = (),
    flows: StrPath | None = None,
    down: str | None = None,
    seed: int = 1,
    seeds: int = 3,
    connections: int = 4,
    crossed: bool = False,
    prices: StrPath | None = None,
    html: StrPath | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Cost, path and traffic figures of each spec file or build folder. Returns what `compare --json` prints.

    A file of `flows` takes the place of the built-in workloads, unless some are named.
    """
    from fabricgen.analysis.comparison import side_by_side
    from fabricgen.analysis.traffic import Study
    from fabricgen.analysis.workloads import WORKLOADS
    from fabricgen.api.subjects import subject_of
    from fabricgen.cost.price_sheet import add_price_sheet
    from fabricgen.reporter.comparison import write_comparison
    from fabricgen.reporter.page import check_target

    paths = [Path(specs)] if isinstance(specs, str | PathLike) else [Path(spec) for spec in specs]
    named = _names(workloads)
    if not paths:
        raise InputError("there is nothing to compare. Name one spec file or more.")
    if not traffic and (named or flows or down):
        raise InputError("--no-traffic leaves nothing for --workload, --flows or --down to do. Remove one of them.")
    options: dict[str, Any] = {"seed": seed, "seeds": seeds, "connections": connections, "crossed": crossed}
    study = Study(named or (() if flows else WORKLOADS), Path(flows) if flows else None, fail=down or "", **options)
    if html:
        check_target(Path(html))
    with collector_paused():
        subjects = []
        for path in paths:
            progress(f"{path}: planning")
            subjects.append(subject_of(path))
            if prices:
                add_price_sheet(subjects[-1].plan.costs, Path(prices))
        result = side_by_side(paths, subjects, study if traffic else None, progress)
    if html:
        write_comparison(result, Path(html))
    return result


def design(
    gpus: int,
    *,
    like: StrPath | None = None,
    topologies: Iterable[str] = (),
    models: Iterable[str] = (),
    nos: str | None = None,
    workloads: Iterable[str] = (),
    seeds: int = 1,
    prices: StrPath | None = None,
    pick: str | None = None,
    output: StrPath | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Tries the designs that fit, ranks them and chooses one. Returns what `design --json` prints."""
    from fabricgen.analysis.search import candidates, check_pick, choose, rank, warnings_about
    from fabricgen.analysis.traffic import Study
    from fabricgen.analysis.workloads import WORKLOADS
    from fabricgen.api.chosen_spec import check_replaceable, write_spec
    from fabricgen.api.trials import Trials
    from fabricgen.spec.load import load_spec

    base = load_spec(Path(like)) if like else None
    if prices and base and (base.spec.costs.price_sheet or base.spec.costs.prices):
        raise InputError("the spec of --like has prices of its own. Remove them, or leave --prices out.")
    folder, sheet = base.folder if base else Path(), Path(prices) if prices else None
    target = Path(output) if output else None
    if target:
        check_replaceable(target)
    study = Study(_names(workloads) or WORKLOADS, fail=None, seeds=seeds)
    specs = list(candidates(gpus, base.spec if base else None, _names(topologies), _names(models), nos and nos.lower()))
    check_pick(pick, [spec["name"] for spec in specs])
    trials = Trials(folder, study, sheet, progress)
    with collector_paused():
        designs = rank(trials.run(specs, gpus, pick))
    chosen, reason = choose(designs, pick)
    return {
        "gpus": chosen["gpus"],
        "workloads": list(study.workloads),
        "designs": designs,
        "left_out": [{"name": name, "reason": why} for name, why in trials.left_out.items()],
        "chosen": chosen["name"],
        "reason": reason,
        "warnings": warnings_about(chosen),
        "spec": write_spec(trials.specs[chosen["name"]], chosen["description"], folder, sheet, target),
        "output": str(target) if target else None,
    }
