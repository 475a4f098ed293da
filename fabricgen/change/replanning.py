"""Plans a spec so that it keeps a lock file's allocations, or as much of an old build as it can."""

from dataclasses import replace
from pathlib import Path

from fabricgen.change.moves import moves
from fabricgen.errors import InputError
from fabricgen.folder.lock_file import load_lock
from fabricgen.folder.plan_file import load_plan
from fabricgen.physical.keep import keep_of
from fabricgen.plan.model import Plan
from fabricgen.plan.pins import Pins, pins_of
from fabricgen.planner.assemble import make_plan
from fabricgen.spec.load import Source

_SHOWN_MOVES = 40


def all_pins(plan: Plan) -> Pins:
    room = keep_of(plan)
    return replace(pins_of(plan), rack_places=room.places, panel_ports=room.panel_ports, cable_numbers=room.cables)


def plan_keeping(source: Source, lock: Path, previous: Path | None, replan: bool) -> tuple[Plan, list[str]]:
    """The plan, and what it moves of the lock. An old build guides the plan, but only a lock can refuse it."""
    locked = load_lock(lock) if lock.exists() or lock.is_symlink() else None
    if locked is None:
        return _following(source, load_plan(previous)) if previous else make_plan(source), []
    plan, moved = _keeping(source, locked)
    if moved and previous:
        plan = _following(source, load_plan(previous))
        moved = moves(locked, pins_of(plan))
    if moved and not replan:
        more = [f"... and {len(moved) - _SHOWN_MOVES:,} more"] if len(moved) > _SHOWN_MOVES else []
        raise InputError(
            "\n  ".join(
                [f"{lock}: this spec would move {len(moved):,} locked allocations:", *moved[:_SHOWN_MOVES], *more]
            )
            + "\nUndo the change, or accept it with --replan; `fabricgen diff` then gives the work order."
        )
    return plan, moved


def _keeping(source: Source, pins: Pins) -> tuple[Plan, list[str]]:
    """A new server may stand too far for the free leg of an installed breakout. A free cage then spares that cable."""
    plan = make_plan(source, pins)
    now = pins_of(plan)
    moved = moves(pins, now)
    if moved and now.devices.keys() - pins.devices.keys():
        apart = make_plan(source, pins, nics_apart=True)
        if not moves(pins, pins_of(apart)):
            return apart, []
    return plan, moved


def _following(source: Source, old: Plan) -> Plan:
    from fabricgen.change.hint import migration_pins, successors

    if source.spec.topology.kind == old.design.kind:
        return _keeping(source, all_pins(old))[0]
    fresh = make_plan(source)
    return make_plan(source, migration_pins(all_pins(old), fresh, successors(old, fresh)))
