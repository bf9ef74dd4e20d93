"""Generates a loop's counter, bounds and step, and works out the values that the counter takes."""

from dataclasses import replace

from model import Affine, Expression, Loop, Operation, Range, Scalar, T, Type
from scope import Draft, Scope

# The largest size that a narrow counter may run over.
NARROW = {Type.I8: 100, Type.U8: 230, Type.I16: 30_000, Type.U16: 60_000}


def plus(bound: Expression, offset: int) -> Expression:
    if isinstance(bound, Operation):
        return replace(bound, operands=tuple(plus(operand, offset) for operand in bound.operands))
    assert isinstance(bound, Affine)
    return bound + offset


def start(draft: Draft, scope: Scope, is_rectangular: bool) -> tuple[Expression, int]:
    """The first value, and the least that it can be."""
    if not is_rectangular and draft.chance(draft.odd_bounds):
        frame = draft.pick(*scope.frames)
        outer = Affine.of(frame.counter)
        if draft.chance(0.3):
            return Operation("max", Type.I32, (outer - draft.pick(2, 9), Affine())), 0
        offset = draft.pick(0, 1)
        return outer + offset, scope.range_of(frame).low + offset
    low = draft.pick(1, 1, 2) * draft.chance(draft.offsets)
    if not draft.has_unsigned and draft.chance(draft.odd_bounds / 2):
        low = -2
    return Affine.of(low), low


def end(draft: Draft, scope: Scope, role: Affine,
        is_rectangular: bool) -> tuple[Expression, Affine]:
    """The value past the last, and the most that it can be."""
    if not is_rectangular and draft.chance(draft.odd_bounds):
        frame = draft.pick(*scope.frames)
        outer, within, offset = Affine.of(frame.counter), scope.range_of(frame), draft.pick(0, 1, 5)
        ends: list[tuple[Expression, Affine]] = [
            (outer + offset, within.high + offset),
            (Operation("min", Type.I32, (outer + offset, role)), role),
            (role - outer, role - within.low)]
        return draft.pick(*ends)
    if draft.chance(draft.odd_bounds / 10):
        return Affine(), Affine()
    bound = role + draft.pick(-1, -1, -2, 1) * draft.chance(draft.offsets)
    return bound, bound


def counter_type(draft: Draft) -> Type:
    if not draft.chance(draft.odd_counters):
        return Type.I32
    unsigned = [Type.U8, Type.U16, Type.U32, Type.U32, Type.U64, Type.U64]
    return draft.pick(Type.I8, Type.I16, Type.I64, Type.I64, *unsigned * draft.has_unsigned)


def header(draft: Draft, scope: Scope, role: Affine, is_rectangular: bool) -> tuple[Loop, Range]:
    """A loop with no body over about `role` values, and its counter's range."""
    is_rectangular = is_rectangular or not scope.frames
    counter = Scalar(draft.name("i"), counter_type(draft))
    first, low = start(draft, scope, is_rectangular)
    past, most = end(draft, scope, role, is_rectangular)
    if counter.type in NARROW:
        outer = [] if is_rectangular else [frame.range.high for frame in scope.frames]
        for form in [role, *outer]:
            draft.limit(form, NARROW[counter.type])
    step = Affine.of(1)
    if draft.chance(draft.odd_bounds):
        step = draft.pick(step * 2, step * 2, step * 3, step * 7, Affine.of(T) + 1)
    is_downward = draft.chance(draft.odd_bounds)
    loop, within = Loop(counter, first, "<", past, step, most - low), Range(low, most - 1)
    if counter.type.is_unsigned:
        if past != role:
            loop = replace(loop, bound=Operation("max", Type.I32, (past, Affine())))
        if is_downward:
            loop = replace(loop, first=loop.bound, comparison=">", bound=first, step=Affine.of(1))
            within = Range(low + 1, most)
    elif is_downward:
        loop = replace(loop, first=plus(past, -1), comparison=">=", bound=first)
    elif draft.chance(0.2):
        loop = replace(loop, comparison="<=", bound=plus(past, -1))
    elif (first, past, step) == (Affine(), role, Affine.of(1)) and draft.chance(draft.odd_bounds):
        loop = replace(loop, comparison="!=")
    return loop, within
