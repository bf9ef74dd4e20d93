"""Chooses arrays and subscripts that stay in bounds, and that keep parallel iterations apart."""

from model import (Affine, Array, Constant, Element, Layout, Operation, Range, Scalar, T, Type,
                   Variable)
from scope import Draft, Frame, Order, Scope, Subscript

# The layouts of each language, and those that only programs with no directives have.
LAYOUTS: dict[str, tuple[list[Layout], list[Layout]]] = {
    "c": ([Layout.FLAT, Layout.RESTRICT, Layout.SHAPED, Layout.SHAPED], []),
    "cpp": ([Layout.FLAT, Layout.RESTRICT, Layout.VECTOR, Layout.MEMBER], [Layout.VIEW] * 2),
    "fortran": ([Layout.FLAT, Layout.SHAPED, Layout.SHAPED, Layout.SHAPED, Layout.ASSUMED_SHAPE,
                 Layout.ASSUMED_SHAPE, Layout.ALLOCATABLE, Layout.POINTER], [Layout.POINTER]),
}
ALIASING = {"c": [Layout.FLAT, Layout.SHAPED], "cpp": [Layout.FLAT, Layout.MEMBER, Layout.VIEW],
            "fortran": [Layout.POINTER]}
MOST_ARRAYS = 6


class Accesses:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        always, plain = LAYOUTS[draft.language]
        layouts = always + ([] if draft.is_openacc else plain)
        self.layouts = draft.pick(layouts, [draft.pick(*layouts)])

    def new_argument(self, element_type: Type, extents: list[Affine]) -> Array:
        draft = self.draft
        array = Array(draft.name("a"), element_type, extents, draft.pick(*self.layouts))
        if array.layout == Layout.ASSUMED_SHAPE and not draft.is_openacc and draft.chance(0.1):
            array.layout = Layout.STRIDED
        if array.layout == Layout.SHAPED and draft.language == "c":
            array.extents = [extent.cover(Affine.of(1)) for extent in extents]
        if array.layout in (Layout.SHAPED, Layout.ASSUMED_SHAPE):
            array.lower_bound = draft.pick(1, 1, 0, -3)
        if draft.promises_nothing:
            array.may_overlap = array.layout in ALIASING[draft.language]
            array.has_short_rows = array.layout == Layout.FLAT and draft.chance(0.1)
        return array

    def new_array(self, frames: list[Frame]) -> Array:
        draft = self.draft
        roles = [frame.role for frame in frames] or [Affine.of(2)]
        if draft.chance(0.2):
            draft.random.shuffle(roles)
        padding = draft.pick(0, 0, 0, 3)
        array = self.new_argument(draft.pick(*draft.types), [role + padding for role in roles])
        array.is_sectioned = draft.chance(0.5) and not array.has_short_rows
        draft.roles[array] = tuple(roles)
        return array

    def shifted(self, form: Affine, low: int, high: Affine) -> Subscript:
        offset = self.draft.pick(-2, -1, -1, 1, 1, 2) * self.draft.chance(self.draft.offsets)
        offset = max(offset, -low)
        return Subscript(form + offset, Range(low + offset, high + offset))

    def one_to_one(self, frame: Frame, within: Range) -> Subscript:
        counter = Affine.of(frame.counter)
        if not self.draft.chance(self.draft.odd_subscripts):
            return self.shifted(counter, within.low, within.high)
        if self.draft.chance(0.6):
            return self.shifted(within.high - counter, 0, within.high - within.low)
        return self.shifted(counter * 2, within.low * 2, within.high * 2)

    def any_subscript(self, scope: Scope, role: Affine, taken: list[Frame]) -> Subscript:
        draft = self.draft
        frames = [frame for frame in scope.frames if frame.role == role]
        if draft.chance(draft.odd_subscripts / 2):
            frames = list(scope.frames)
        if not frames:
            return draft.pick(self.shifted(Affine(), 0, Affine()), Subscript(role, Range(0, role)))
        frame = draft.pick(*([one for one in frames if one not in taken] or frames))
        taken.append(frame)
        subscript = self.one_to_one(frame, scope.range_of(frame))
        form, within = subscript.expression, subscript.range
        if draft.chance(draft.odd_subscripts) and isinstance(form, Affine):
            other = draft.pick(*scope.frames)
            term = self.one_to_one(other, scope.range_of(other))
            assert isinstance(term.expression, Affine)
            total = form + term.expression
            if frame.counter not in dict(total.terms):
                # Fortran checks constants, and a section's other operands, even in an empty loop.
                return subscript
            return Subscript(total,
                             Range(within.low + term.range.low, within.high + term.range.high))
        if draft.chance(draft.irregularity + draft.odd_subscripts / 6):
            return self.folded(scope, subscript)
        return subscript

    def folded(self, scope: Scope, subscript: Subscript) -> Subscript:
        """A subscript that repeats: by division, by wrapping, or through a table."""
        draft, value = self.draft, subscript.expression
        if draft.chance(0.4):
            return Subscript(Operation("/", Type.I32, (value, Constant(draft.pick(2, 3)))),
                             Range(0, subscript.range.high))
        if draft.chance(0.4):
            return Subscript(Operation("%", Type.I32, (value, Constant(5))), Range(0, Affine.of(4)))
        if draft.chance(draft.irregularity * 2):
            table = self.new_argument(Type.I32, [Affine()])
            table.may_overlap = False
            value = self.element(table, [subscript])
        mask = draft.pick(15, 31, 255) if len(scope.frames) < 3 else 15
        return Subscript(Operation("mask", Type.I32, (value, Constant(mask))),
                         Range(0, Affine.of(mask)))

    def element(self, array: Array, subscripts: list[Subscript]) -> Element:
        if not array.is_local:
            array.extents = [extent.cover(subscript.range.high + 1)
                             for extent, subscript in zip(array.extents, subscripts)]
        return Element(array, tuple(one.expression for one in subscripts), subscripts[0].range)

    def dimensions_for_write(self, scope: Scope, array: Array) -> list[tuple[Frame, int]] | None:
        """The pins that a write would add, or None if the array may not be written here."""
        free = dict(enumerate(self.draft.roles[array]))
        added = []
        for frame in scope.frames:
            if frame.order == Order.SEQUENTIAL:
                continue
            if array in frame.pins:
                pin = frame.pins[array]
                fitting = [pin[0]] if pin else []
            else:
                fitting = [dimension for dimension, role in free.items() if role == frame.role]
                added += [(frame, dimension) for dimension in fitting[:1]]
            if not fitting:
                return None
            del free[fitting[0]]
        return added

    def access(self, scope: Scope, array: Array, may_write: bool) -> Element:
        for frame, dimension in may_write and self.dimensions_for_write(scope, array) or []:
            frame.pins[array] = dimension, self.one_to_one(frame, frame.range)
        pinned: dict[int, Subscript] = {}
        taken = []
        for frame in scope.frames:
            pin = frame.pins.setdefault(array, None)
            if pin and not (frame.order == Order.HOPED and self.draft.chance(self.draft.hazards)):
                pinned[pin[0]] = pin[1]
                taken.append(frame)
        return self.element(array, [pinned.get(dimension) or self.any_subscript(scope, role, taken)
                                    for dimension, role in enumerate(self.draft.roles[array])])

    def wants_new(self, candidates: list[Array]) -> bool:
        has_room = len(self.draft.roles) < MOST_ARRAYS
        return not candidates or has_room and self.draft.chance(self.draft.new_arrays)

    def fitting(self, scope: Scope) -> list[Array]:
        roles = {frame.role for frame in scope.frames}
        arrays = [array for array, own in self.draft.roles.items() if roles >= set(own)]
        return arrays if arrays and self.draft.chance(0.9) else list(self.draft.roles)

    def target(self, scope: Scope) -> Element:
        draft = self.draft
        arrays = [array for array in self.fitting(scope) if array not in draft.inputs
                  and self.dimensions_for_write(scope, array) is not None]
        if not self.wants_new(arrays):
            return self.access(scope, draft.pick(*arrays), True)
        is_serial = all(frame.order == Order.SEQUENTIAL for frame in scope.frames)
        frames = [frame for frame in scope.frames if frame.order != Order.SEQUENTIAL
                  or frame.role != Affine.of(T) and draft.chance(0.85 if is_serial else 0.3)]
        return self.access(scope, self.new_array(frames), True)

    def source(self, scope: Scope, is_input: bool = False) -> Element:
        draft = self.draft
        # Gangs do not wait for each other, so one may write before another has left this code.
        is_input = is_input or scope.needs_gangs
        arrays = [array for array in self.fitting(scope) if array in draft.inputs or not is_input]
        if not self.wants_new(arrays):
            return self.access(scope, draft.pick(*arrays), draft.chance(0.15))
        frames = [frame for frame in scope.frames if frame.role != Affine.of(T)]
        while len(frames) > draft.pick(1, 2, 2, 2, 2, 3):
            frames.remove(draft.pick(*frames[:-1] * 4, frames[-1]))
        array = self.new_array(frames)
        if is_input:
            draft.inputs.append(array)
        return self.access(scope, array, False)

    def factors(self, scope: Scope) -> list[Element]:
        """Two inputs. In a contraction, each is the same throughout one of two parallel loops."""
        parallel = [frame for frame in scope.frames if frame.order != Order.SEQUENTIAL]
        if not self.draft.is_contraction or len(parallel) < 2:
            return [self.source(scope, True), self.source(scope, True)]
        arrays = [self.new_array([frame for frame in scope.frames if frame is not left_out][-3:])
                  for left_out in parallel[-2:]]
        self.draft.inputs += arrays
        return [self.access(scope, array, False) for array in arrays]

    def place_in(self, scope: Scope, variable: Variable) -> Scalar | Element:
        """A scalar, or an element of a local array, whose one extent is fixed."""
        if isinstance(variable, Scalar):
            return variable
        extent = variable.extents[0]
        frame = self.draft.pick(*scope.frames[-2:])
        subscript = self.one_to_one(frame, scope.range_of(frame))
        if (subscript.range.high + 1).cover(extent) != extent:
            subscript = Subscript(Operation("%", Type.I32, (subscript.expression, extent)),
                                  Range(0, extent - 1))
        return self.element(variable, [subscript])
