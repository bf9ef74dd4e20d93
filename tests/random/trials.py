"""Chooses the sizes that a program runs with: empty, tiny, odd, and large enough for tiles."""

import math
from collections.abc import Mapping

from model import SIZES, Block, Loop, Scalar, Trial, arguments, blocks
from scope import Draft

# In statements run and elements stored. compare.c runs the last only where kernels are quick.
BUDGETS = (2_000, 15_000, 40_000, 100_000, 200_000, 700_000, 4_000_000)
# The longest loop of a nest, which may be a launch for each iteration.
MOST_IN_NESTS = 1500
# Data clauses may overlap only where they copy nothing, so compare.c runs these placements there.
FIRST_IN_SHARED_MEMORY = 1000


def work(block: Block, sizes: Mapping[Scalar, int]) -> int:
    total = 0
    for statement in block:
        inside = 1 + sum(work(inner, sizes) for inner in blocks(statement))
        trips = statement.most_trips.at(sizes) if isinstance(statement, Loop) else 1
        total += max(inside - 1, 1) * max(trips, 1)
    return total


def depth(block: Block) -> int:
    return max((depth(inner) + isinstance(statement, Loop)
                for statement in block for inner in blocks(statement)), default=0)


def trials(draft: Draft, block: Block) -> tuple[Trial, ...]:
    arrays = arguments(block)
    limits = [min(draft.limits[size], MOST_IN_NESTS if depth(block) > 1 else 400_000)
              for size in SIZES]

    def cost(sizes: tuple[int, ...]) -> int:
        known = dict(zip(SIZES, sizes))
        return max(work(block, known),
                   sum(math.prod(extent.at(known) for extent in array.extents) for array in arrays))

    def largest(budget: int, steps: int) -> tuple[int, ...]:
        shape = [draft.random.uniform(1, draft.pick(1.3, 1.3, 5, 20)) for _ in range(3)]
        multiple = draft.pick(1, 1, 1, 16)
        sizes: tuple[int, ...] = (1, 1, 1, steps)
        scale = 1 / min(shape)
        while scale < max(limits):
            grown = [min(int(share * scale), limit) for share, limit in zip(shape, limits)]
            if cost((*grown, steps)) > budget:
                break
            sizes = (*(size // multiple * multiple or size for size in grown), steps)
            scale *= 1.15
        return sizes

    chosen: list[tuple[int, ...]] = [(0, 0, 0, 0), (1, 1, 1, 1)]
    chosen += [(*(draft.pick(0, 1, 2, 3, 4, 5, 8, 17, 33) for _ in range(3)), draft.pick(1, 2, 4))
               for _ in range(8)]
    chosen += [largest(budget, draft.pick(1, 2, 3, 5, 8)) for budget in BUDGETS]
    placed = [(sizes, draft.pick(0, 1)) for sizes in chosen if cost(sizes) <= BUDGETS[-1]]
    if sum(array.may_overlap for array in arrays) > 1:
        first = FIRST_IN_SHARED_MEMORY if draft.is_openacc else 2
        placed += [(sizes, first + draft.random.randrange(998)) for sizes in chosen[-6:-3] * 3]
    return tuple(Trial(sizes, placement, cost(sizes)) for sizes, placement in placed)
