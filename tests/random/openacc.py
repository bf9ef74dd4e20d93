"""Generates programs of compute constructs, data lifetimes and host code between them.

This decides only what is parallel, and at which levels. directives.py derives the clauses.
"""

from dataclasses import replace

from loop_headers import header
from loop_nests import LoopNests
from model import (T, Affine, Assign, Block, Clause, Compute, Constant, Directive, If, Layout,
                   Lifetime, Loop, Range, Statement, Type, arguments)
from scope import Draft, Frame, Home, Order, Scope, Subscript
from values import masked

LEVELS = ("gang", "worker", "vector")
LAUNCH_SIZES = {
    "num_gangs": [1, 2, 3, 7, 50],
    "num_workers": [1, 2, 3, 4, 8],
    "vector_length": [1, 8, 32, 48, 64, 128, 256],
}
PLANS = "P P PP PP PP PP PPP PPP PS PPS PPS PSP PSP PSS PPSS PPSP SP SPP".split()


class Regions(LoopNests):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        if not draft.is_contraction:
            self.plans = draft.pick(PLANS, [draft.pick(*PLANS)])
        self.named_levels = draft.pick(0, 0.5, 1)
        self.queues = draft.pick(0, 0, 0.5, 0.9)
        self.tallies = draft.pick(0, 0, 0.2)
        self.constructs = draft.pick(["parallel"], ["parallel"], ["kernels"],
                                     ["parallel", "parallel", "kernels", "serial"])
        if draft.is_stencil:
            self.plans, self.queues = [draft.pick("P", "PP", "PP", "PPP")], self.queues / 4
            self.constructs, self.tallies = [draft.pick("parallel", "parallel", "kernels")], 0
        if draft.promises_nothing:
            self.constructs, self.queues, self.tallies = ["kernels"], 0, 0

    def program(self) -> Block:
        scope, block = self.with_scalars(Scope())
        return block + self.host_block(scope, self.draft.pick(1, 1, 2, 2, 3, 4))

    def host_block(self, scope: Scope, regions: int) -> Block:
        draft = self.draft
        if not scope.frames and draft.chance(0.9 if draft.is_stencil else 0.2):
            loop, within = header(draft, scope, Affine.of(T), is_rectangular=True)
            loop, inner = super().enter(scope, loop, within, Affine.of(T), "T")
            block: Block = (replace(loop, body=self.host_block(inner, regions)),)
        elif regions > 1:
            before = draft.random.randrange(1, regions)
            block = self.host_block(scope, before)
            if draft.chance(0.1 if draft.is_stencil else 0.25):
                block += (self.loop(scope, draft.pick("P", "PP")),)
            block += self.host_block(scope, regions - before)
        else:
            block = self.region(scope)
            if draft.chance(draft.guards / 3):
                block = (If(self.values.test(scope), block),)
        if draft.chance(0.4):
            arrays = draft.some(arguments(block), draft.pick(0.5, 1, 1))
            block = (Lifetime(tuple(arrays), block, draft.random.getrandbits(30)),)
        return block

    def region(self, host: Scope) -> Block:
        draft = self.draft
        construct, plan = draft.pick(*self.constructs), draft.pick(*self.plans)
        has_one_gang = construct == "parallel" and (plan[0] != "P" or draft.chance(0.1))
        totals = [self.new_total(host, True) for _ in range(2) if draft.chance(draft.scalar_use)]
        draft.results += [total.scalar for total, _ in totals]
        scope = replace(host, construct=construct, totals=tuple(total for total, _ in totals),
                        levels=LEVELS[has_one_gang:],
                        needs_gangs=construct == "parallel" and not has_one_gang)
        if construct != "kernels":
            scope = replace(scope, home=Home(),
                            visible=tuple(replace(one, is_writable=False) for one in host.visible))
        body = self.region_body(scope, plan)
        options = [Clause(name, (draft.pick(*map(Affine.of, sizes), Affine.of(T) + 1),))
                   for name, sizes in LAUNCH_SIZES.items()
                   if construct != "serial" and not (has_one_gang and name == "num_gangs")]
        region = Compute(construct, body, draft.random.getrandbits(30),
                         scope.home.locals() if scope.home else Home().locals(),
                         tuple(draft.some(options, self.named_levels / 2)), has_one_gang,
                         draft.pick(0, 1, 2) if draft.chance(self.queues) else None)
        return (*(definition for _, definition in totals), region)

    def region_body(self, scope: Scope, plan: str) -> Block:
        scope, block = self.with_scalars(scope)
        if scope.needs_gangs:
            return (*block, self.loop(scope, plan))
        for _ in range(self.draft.pick(1, 1, 2)):
            scope, nest = self.nest(scope, plan)
            block += nest
        return block

    def levels_for(self, scope: Scope) -> tuple[list[str], tuple[str, ...]]:
        """The levels that a parallel loop names, and those that are left for loops inside."""
        draft, free = self.draft, scope.levels
        if not free or not draft.chance(self.named_levels):
            return [], tuple(level for level in free if level != "gang")
        first = 0 if scope.needs_gangs or draft.chance(0.6) else draft.random.randrange(len(free))
        named = [free[first], *draft.some(free[first + 1:], 0.2)]
        return named, free[free.index(named[-1]) + 1:]

    def level_clause(self, level: str) -> Clause:
        if level == "gang" and self.draft.chance(0.15):
            return Clause(level, (self.draft.pick("*", "1", "5"),), prefix="static")
        return Clause(level)

    def enter(self, scope: Scope, loop: Loop, within: Range, role: Affine,
              letter: str) -> tuple[Loop, Scope]:
        draft, in_kernels = self.draft, scope.construct == "kernels"
        if not scope.construct or draft.promises_nothing or in_kernels and draft.chance(0.7):
            return super().enter(scope, loop, within, role, letter)
        clauses: list[Clause] | None
        if letter == "P" and (scope.needs_gangs or draft.chance(0.8)):
            named, left = self.levels_for(scope)
            clauses = [self.level_clause(level) for level in named]
            clauses += [Clause("independent")] * (in_kernels or draft.chance(0.1))
            frame = Frame(loop.counter, within, role, Order.PROMISED, may_reorder=False)
            scope = replace(scope, home=Home(), levels=left, needs_gangs=False)
        else:
            mode = draft.pick("", "", "seq", "seq", "auto")
            clauses = [Clause(mode)] if mode else None
            frame = Frame(loop.counter, within, role,
                          Order.HOPED if letter == "P" else Order.SEQUENTIAL,
                          may_reorder=mode == "auto" or in_kernels and mode != "seq")
        if clauses is not None:
            loop = replace(loop, directive=Directive("loop", tuple(clauses)))
        return loop, replace(scope, frames=(*scope.frames, frame))

    def filled(self, loop: Loop, outer: Scope, inner: Scope, plan: str) -> Loop:
        """Also makes loops that are collapsed or tiled with the next ones."""
        draft = self.draft
        if inner.frames[-1].order != Order.PROMISED or plan[:2] != "PP" or draft.chance(0.6):
            return super().filled(loop, outer, inner, plan)
        joined = 2 if plan[:3] == "PPP" and draft.chance(0.5) else 1
        loops = [loop]
        for _ in range(joined):
            role = self.role(inner, "P")
            next_loop, within = header(draft, inner, role, is_rectangular=True)
            frame = Frame(next_loop.counter, within, role, Order.PROMISED, may_reorder=False)
            inner = replace(inner, frames=(*inner.frames, frame))
            loops.append(next_loop)
        clause = Clause("collapse", (str(joined + 1),))
        if draft.chance(0.3):
            clause = Clause("tile", tuple(draft.pick("*", "2", "5", "16", "32") for _ in loops))
            inner = replace(inner, levels=())
        nest = super().filled(loops.pop(), outer, inner, plan[joined:])
        while loops:
            nest = replace(loops.pop(), body=(nest,))
        assert nest.directive
        return replace(nest, joined=joined,
                       directive=Directive("loop", (*nest.directive.clauses, clause)))

    def statement(self, scope: Scope) -> Statement:
        """Also makes histograms, by atomic updates or by the reduction of an array."""
        draft = self.draft
        if not scope.construct or not draft.chance(self.tallies):
            return super().statement(scope)
        bins, of = draft.pick(1, 4, 32), draft.pick(Type.I32, Type.I64, Type.F64)
        array = self.accesses.new_argument(of, [Affine.of(bins)])
        index = masked(self.values.integer(scope, 0), bins - 1) if bins > 1 else Constant(0)
        target = self.accesses.element(array, [Subscript(index, Range(0, Affine.of(bins - 1)))])
        operator = draft.pick("+", "+", "+" if of.is_real else "^")
        is_atomic = draft.chance(0.6) or array.layout in (Layout.VECTOR, Layout.MEMBER)
        return Assign(target, self.values.exact(scope, of, operator), operator,
                      reduces=not is_atomic, is_atomic=is_atomic)
