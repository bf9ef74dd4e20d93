"""Generates loop nests with no directives.

A nest follows a plan, which has a letter for each loop from the outermost on: P is meant to be
parallel, S is sequential, and T is a loop over time steps.
"""

from dataclasses import replace

from accesses import Accesses
from loop_headers import header
from model import (M, N, P, T, Affine, Array, Assign, Block, Constant, Element, If, Layout, Leave,
                   Loop, Range, Scalar, Statement, Type, Variable)
from scope import Draft, Frame, Order, Scope, Total
from values import Values, compared

PLANS = ("P P PP PP PP PP PPP PS PS PPS PPS PPS PPS PSP PSP SP SP SPP SPS PSS PPSS "
         "SS SSS TP TPP TPP TSS TS").split()
REDUCTIONS = {
    Type.I32: ["+", "+", "*", "min", "max", "&", "|", "^"],
    Type.I64: ["+", "max", "^"],
    Type.F32: ["+", "max"],
    Type.F64: ["+", "+", "*", "min", "max"],
    Type.BOOL: ["&&", "||"],
}
FIRST_VALUES = {"min": 900, "&": -1, "||": 0}


class LoopNests:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.accesses = Accesses(draft)
        self.values = Values(draft, self.accesses)
        # Nests of one shape pass arrays on to each other, and can be fused.
        self.plans = draft.pick(PLANS, [draft.pick(*PLANS)])
        if draft.is_stencil:
            self.plans = [draft.pick("P", "PP", "PP", "TP", "TPP", "TPP", "TPPP", "TSS", "SS")]
        if draft.is_contraction:
            self.plans = ["PPS", "PPS", "PPS", "PSP", "SPP", "PPSS", "PPPS"]

    def program(self) -> Block:
        scope, block = self.with_scalars(Scope())
        for _ in range(self.draft.pick(1, 1, 2, 2, 3) + (self.plans in (["P"], ["PP"]))):
            scope, nest = self.nest(scope, self.draft.pick(*self.plans))
            block += nest
        return block

    def house(self, scope: Scope, variable: Variable) -> None:
        """Gives a new variable its place of declaration."""
        if scope.home:
            self.draft.pick(scope.home.declared, scope.home.private).append(variable)
        elif isinstance(variable, Scalar) and self.draft.chance(0.5 if scope.frames else 1):
            self.draft.results.append(variable)

    def with_scalars(self, scope: Scope) -> tuple[Scope, Block]:
        draft, block = self.draft, list[Statement]()
        while len(block) < 2 and draft.chance(draft.scalar_use / 2):
            scalar = Scalar(draft.name("s"), draft.pick(*draft.types))
            self.house(scope, scalar)
            block.append(Assign(scalar, self.values.value(scope, scalar.type), defines=scalar))
            scope = scope.seeing(scalar)
        return scope, tuple(block)

    def with_local_array(self, scope: Scope) -> tuple[Scope, Block]:
        draft = self.draft
        extent = draft.pick(Affine.of(3), Affine.of(8), Affine.of(70), self.role(scope, "P") + 1)
        if draft.language == "cpp" and extent.terms:
            extent = Affine.of(33)
        draft.limit(extent, 1000)
        array = Array(draft.name("w"), draft.pick(*draft.types), [extent], Layout.SHAPED,
                      is_local=True)
        self.house(scope, array)
        counter, within = Scalar(draft.name("i")), Range(0, extent - 1)
        loop = Loop(counter, Affine(), "<", extent, Affine.of(1), extent)
        loop, inner = self.enter(scope, loop, within, extent - 1, "P")
        fill = Assign(Element(array, (Affine.of(counter),), within),
                      self.values.value(inner, array.type), defines=array)
        return scope.seeing(array), (replace(loop, body=(fill,)),)

    def role(self, scope: Scope, letter: str) -> Affine:
        taken = [frame.role for frame in scope.frames]
        if letter == "T":
            return Affine.of(T)
        free = [Affine.of(size) for size in (N, M, P) if Affine.of(size) not in taken]
        if free and self.draft.is_stencil:
            return free[0]
        if not free or self.draft.chance(0.06):
            return Affine.of(self.draft.pick(2, 3, 4, 5, 16))
        return free[0] if self.draft.chance(0.8) else self.draft.pick(*free, *taken[-1:])

    def enter(self, scope: Scope, loop: Loop, within: Range, role: Affine,
              letter: str) -> tuple[Loop, Scope]:
        """The loop with its directive, if any, and the scope of its body."""
        order = Order.HOPED if letter == "P" else Order.SEQUENTIAL
        frame = Frame(loop.counter, within, role, order, may_reorder=bool(scope.construct))
        if not self.draft.is_openacc and self.draft.chance(self.draft.scalar_use / 4):
            self.draft.results.append(loop.counter)
        elif self.draft.chance(0.3):
            loop = replace(loop, prefers_array_syntax=True)
        return loop, replace(scope, frames=(*scope.frames, frame))

    def loop(self, scope: Scope, plan: str) -> Loop:
        role = self.role(scope, plan[0])
        loop, within = header(self.draft, scope, role, is_rectangular=False)
        loop, inner = self.enter(scope, loop, within, role, plan[0])
        return self.filled(loop, scope, inner, plan)

    def filled(self, loop: Loop, outer: Scope, inner: Scope, plan: str) -> Loop:
        body = self.body(inner, plan[1:], repeats=plan[0] == "T")
        if inner.home and inner.home is not outer.home:
            loop = replace(loop, locals=inner.home.locals())
        return replace(loop, body=body)

    def body(self, scope: Scope, plan: str, repeats: bool = False) -> Block:
        draft = self.draft
        scope, block = self.with_scalars(scope)
        if draft.chance(draft.scalar_use * (0.25 if draft.is_openacc else 0.04)):
            scope, filling = self.with_local_array(scope)
            block += filling
        if draft.chance(draft.irregularity / 2):
            ends_loop = scope.frames[-1].order != Order.PROMISED and draft.chance(0.5)
            block += (If(self.values.test(scope), (Leave(ends_loop),)),)
        if not plan:
            block += tuple(self.update(scope, total) for total in scope.totals)
            count = draft.pick(0, 0, 1) if scope.totals else draft.pick(1, 1, 1, 2, 2, 3)
            return block + tuple(self.statement(scope) for _ in range(count))
        if draft.chance(draft.imperfection):
            block += (self.statement(scope),)
        for _ in range(1 + draft.chance(0.8 if repeats else draft.imperfection / 2)):
            if draft.chance(draft.guards / 3):
                block += (If(self.values.test(scope), self.nest(scope, plan)[1]),)
            else:
                scope, nest = self.nest(scope, plan)
                block += nest
        return block + ((self.statement(scope),) if draft.chance(draft.imperfection) else ())

    def new_total(self, scope: Scope, is_exact: bool) -> tuple[Total, Assign]:
        draft = self.draft
        of = draft.pick(*REDUCTIONS) if is_exact else draft.pick(Type.F64, Type.F32)
        if not is_exact and draft.types[0].is_real:
            of = draft.types[0]
        scalar = Scalar(draft.name("s"), of)
        operator = draft.pick(*REDUCTIONS[of]) if is_exact else "+"
        self.house(scope, scalar)
        return (Total(scalar, operator, len(scope.frames), is_exact),
                Assign(scalar, Constant(FIRST_VALUES.get(operator, 1), of), defines=scalar))

    def nest(self, scope: Scope, plan: str) -> tuple[Scope, Block]:
        """A loop, perhaps with a total that starts before it and is used after it."""
        draft = self.draft
        is_serial = "P" not in plan
        if not draft.chance(draft.scalar_use * (1 if is_serial or scope.construct else 0.1)):
            return scope, (self.loop(scope, plan),)
        is_exact = not is_serial or scope.construct == "kernels" or draft.chance(0.3)
        total, definition = self.new_total(scope, is_exact)
        loop = self.loop(replace(scope, totals=(*scope.totals, total)), plan)
        scope = scope.seeing(total.scalar, is_writable=False)
        target = self.accesses.target(scope)
        use = Assign(target, self.values.converted(total.scalar, target.type))
        return scope, (definition, loop, use)

    def update(self, scope: Scope, total: Total) -> Statement:
        scalar = total.scalar
        if total.is_exact:
            value = self.values.exact(scope, scalar.type, total.operator)
            update = Assign(scalar, value, total.operator, reduces=True)
        elif scope.may_carry(total.depth, scalar, ignores_hopes=True):
            update = Assign(scalar, self.values.term(scope, scalar.type), total.operator)
        else:
            return self.statement(scope)
        is_guarded = self.draft.chance(self.draft.guards)
        return If(self.values.test(scope), (update,)) if is_guarded else update

    def branch(self, scope: Scope) -> If:
        draft = self.draft
        if not scope.frames or draft.chance(0.6):
            otherwise = (self.assignment(scope),) if draft.chance(0.4) else ()
            return If(self.values.test(scope), (self.statement(scope),), otherwise)
        frame = draft.pick(*scope.frames)
        counter, within = Affine.of(frame.counter), scope.range_of(frame)
        above = compared(">", counter, Affine.of(within.low))
        below = compared("<", counter, within.high)
        test, narrowed = draft.pick(
            (above, Range(within.low + 1, within.high)),
            (below, Range(within.low, within.high - 1)),
            (compared("&&", above, below), Range(within.low + 1, within.high - 1)))
        inner = replace(scope, guarded=(*scope.guarded, (frame.counter, narrowed)))
        return If(test, (self.statement(inner),), protects=True)

    def statement(self, scope: Scope) -> Statement:
        if self.draft.chance(self.draft.guards):
            return self.branch(scope)
        return self.assignment(scope)

    def assignment(self, scope: Scope) -> Assign:
        draft = self.draft
        ignores_hopes = draft.chance(draft.hazards)
        writable = [one.variable for one in scope.visible if one.is_writable
                    and scope.may_carry(one.depth, one.variable, ignores_hopes)]
        target: Scalar | Element
        if writable and draft.chance(0.25):
            variable = draft.pick(*writable)
            target = self.accesses.place_in(scope, variable)
        else:
            target = self.accesses.target(scope)
        has_serial_loop = any(frame.order == Order.SEQUENTIAL for frame in scope.frames)
        may_accumulate = target.type.is_real or target.type.is_unsigned
        rate = 0.95 if draft.is_contraction else 0.6
        if may_accumulate and draft.chance(rate if has_serial_loop else 0.25):
            return Assign(target, self.values.term(scope, target.type), draft.pick("+", "+", "-"))
        return Assign(target, self.values.value(scope, target.type))
