"""Cycles in the buffer dependency graph, the precondition of PFC deadlock (Hu et al., HotNets 2016).

A node is the ingress buffer at the head of an arc. It depends on the next arc when some row crosses both. Parallel
links count as one, which can only add dependencies.
"""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fabricgen.verifier.engine.forwarding import Masks
from fabricgen.verifier.engine.wiring import Wiring


def waiting(wiring: Wiring, carried: Masks) -> Masks:
    """The arcs that depend on another, with the rows that make them."""
    leaving: Masks = defaultdict(int)
    for arc, rows in carried.items():
        leaving[wiring.tails[arc]] |= rows
    return {arc: onward for arc, rows in carried.items() if (onward := rows & leaving[wiring.heads[arc]])}


def knot(wiring: Wiring, carried: Masks) -> Masks:
    """The arcs that are on a cycle or lead to one."""
    while len(kept := waiting(wiring, carried)) < len(carried):
        carried = {arc: carried[arc] for arc in kept}
    return carried


def knots(
    wiring: Wiring, arcs: list[int], common: Masks, carried: NDArray[np.uint8], starts: list[int]
) -> NDArray[np.bool_]:
    """`knot` for many outages at once: by outage and arc, whether the arc may be on a cycle.

    `arcs` is a knot, in the order of its tails, and `carried` has a line of packed rows for each. An outage has the
    bytes from its start to the next, and at most the rows in `common` besides.
    """
    tails, firsts = np.unique([wiring.tails[arc] for arc in arcs], return_index=True)
    heads = np.searchsorted(tails, [wiring.heads[arc] for arc in arcs])
    leaving = [slice(*span) for span in pairwise([*firsts, len(arcs)])]
    masks = [common.get(arc, 0) for arc in arcs]
    always = {
        place: onward
        for place, head in enumerate(heads)
        if (onward := [other for other in range(len(arcs))[leaving[head]] if masks[place] & masks[other]])
    }
    widths = np.diff([*starts, carried.shape[1]])
    routed = np.flatnonzero(widths)
    alive = np.ones((len(arcs), len(starts)), np.bool_)
    while True:
        waits = np.zeros_like(alive)
        if routed.size:
            going_on = carried & np.array([np.bitwise_or.reduce(carried[span]) for span in leaving])[heads]
            waits[:, routed] = np.bitwise_or.reduceat(going_on, np.take(starts, routed), axis=1) != 0
        for place, onward in always.items():
            waits[place] |= alive[onward].any(axis=0)
        if not waits.any() or np.array_equal(waits, alive):
            return waits.T
        alive, carried = waits, carried * np.repeat(waits, widths, axis=1)


def find_cycle(wiring: Wiring, carried: Masks) -> list[int]:
    """The switches of one cycle, in order, or nothing."""
    if not (left := knot(wiring, carried)):
        return []
    trail: dict[int, int] = {}
    arc = min(left)
    while arc not in trail:
        trail[arc] = len(trail)
        onward = [other for other in wiring.arcs_from[wiring.heads[arc]] if left[arc] & left.get(other, 0)]
        arc = max(onward, key=lambda other: trail.get(other, -1))  # closes the cycle as early as it can
    return [wiring.tails[other] for other in list(trail)[trail[arc] :]]
