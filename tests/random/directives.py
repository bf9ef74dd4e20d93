"""Derives the clauses, updates and waits that make a program's regions valid.

They follow from what each statement reads and writes, so any statement can be removed and the
rest is valid again. The device's copy of a present array is always the newest: host code has an
`update self` before it and an `update device` after it.
"""

import random
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from model import (SIZES, Affine, Array, Assign, Block, Clause, Compute, Construct, Directive,
                   Element, If, Layout, Lifetime, Locals, Loop, Operation, Range, Scalar, Section,
                   Statement, T, Type, Variable, all_locals, arguments, expressions, statements,
                   used, variable_of, written)


def section(variable: Variable, block: Block) -> Scalar | Section:
    if isinstance(variable, Scalar):
        return variable
    if not variable.is_sectioned:
        return Section(variable)
    rows = [part.rows for part in expressions(block)
            if isinstance(part, Element) and part.array is variable]
    return Section(variable, Range(min(one.low for one in rows),
                                   reduce(Affine.cover, (one.high for one in rows))))


def naming(name: str, variables: Iterable[Variable], block: Block) -> list[Clause]:
    named = tuple(section(variable, block) for variable in variables)
    return [Clause(name, named)] if named else []


def on_queue(queue: int | None) -> list[Clause]:
    return [] if queue is None else [Clause("async", (str(queue),))]


def outside(variables: list[Variable], statement: Statement) -> list[Variable]:
    own = all_locals((statement,))
    counters = [inner.counter for inner in statements((statement,)) if isinstance(inner, Loop)]
    return [one for one in variables if one not in (*own.declared, *own.private, *counters, *SIZES)]


def reductions(statement: Statement) -> list[Clause]:
    """The clauses for the totals that the statement updates and does not start."""
    assignments = [inner for inner in statements((statement,)) if isinstance(inner, Assign)]
    operators = {variable_of(one.target): one.operator for one in assignments if one.reduces}
    started = [one.defines for one in assignments]
    return [Clause("reduction", (section(variable, ()),), prefix=operators[variable])
            for variable in outside(list(operators), statement) if variable not in started]


def privates(own: Locals, block: Block) -> list[Clause]:
    return naming("private", [one for one in own.private if one in used(block)], block)


def with_loop_clauses(statement: Statement) -> Statement:
    if isinstance(statement, If):
        return replace(statement, body=tuple(map(with_loop_clauses, statement.body)),
                       otherwise=tuple(map(with_loop_clauses, statement.otherwise)))
    if not isinstance(statement, Loop):
        return statement
    loop = replace(statement, body=tuple(map(with_loop_clauses, statement.body)))
    if not loop.directive or Clause("seq") in loop.directive.clauses:
        return loop
    innermost = list(statements((loop,)))[loop.joined]
    assert isinstance(innermost, Loop)
    clauses = [*loop.directive.clauses, *privates(innermost.locals, loop.body), *reductions(loop)]
    return replace(loop, directive=Directive("loop", tuple(clauses)))


class Planner:
    """Goes through the host's code in order."""

    def __init__(self) -> None:
        self.present: list[Array] = []
        self.counters: list[Scalar] = []
        # What each queue may still be using, and whether it may be changing it.
        self.pending: list[tuple[int, Variable, bool]] = []

    def after(self, queue: int | None, uses: list[Variable],
              changes: list[Variable]) -> list[Directive]:
        """The wait that must come before work on a queue, or on the host."""
        awaited = sorted({other for other, variable, is_changed in self.pending if other != queue
                          and (variable in changes or is_changed and variable in uses)})
        if queue is None:
            self.pending = [entry for entry in self.pending if entry[0] not in awaited]
        else:
            self.pending += [(queue, variable, variable in changes) for variable in uses]
        queues = Clause("", tuple(map(str, awaited)))
        return [Directive("wait", (queues, *on_queue(queue)))] if awaited else []

    def block(self, block: Block) -> Block:
        return tuple(planned for statement in block for planned in self.statement(statement))

    def statement(self, statement: Statement) -> list[Statement]:
        if isinstance(statement, Compute):
            return self.compute(statement)
        if isinstance(statement, Lifetime):
            return self.lifetime(statement)
        if not any(isinstance(inner, Compute | Lifetime) for inner in statements((statement,))):
            return self.host_code((statement,), statement)
        assert isinstance(statement, Loop | If)
        before = self.host_code((replace(statement, body=()),), None)
        if isinstance(statement, Loop):
            self.counters.append(statement.counter)
        at_start = pending = list(self.pending)
        body = self.block(statement.body)
        # An iteration starts with what the last one left pending, which may change its directives.
        while isinstance(statement, Loop) and not set(self.pending) <= set(at_start):
            at_start = self.pending + at_start
            self.pending = list(at_start)
            body = self.block(statement.body)
        self.pending += pending
        return [*before, replace(statement, body=body)]

    def host_code(self, block: Block, statement: Statement | None) -> list[Statement]:
        mapped = [array for array in arguments(block) if array in self.present]
        changed = [array for array in mapped if array in written(block)]
        planned: list[Statement] = [*self.after(None, used(block), [*written(block), *mapped])]
        planned += [Directive("update", (clause,)) for clause in naming("self", mapped, block)]
        planned += [statement] if statement else []
        return planned + [Directive("update", (clause,))
                          for clause in naming("device", changed, block)]

    def lifetime(self, lifetime: Lifetime) -> list[Statement]:
        choose, block = random.Random(lifetime.style).choice, lifetime.body
        arrays: list[Variable] = [one for one in arguments(block) if one in lifetime.arrays]
        if not arrays:
            return list(self.block(block))
        is_structured, queue = choose([True, False]), choose([None, None, 1])
        new = [array for array in arrays if array not in self.present]
        late = [array for array in new if choose([False, False, True])]  # filled by an update
        changed = [array for array in arrays if array in written(block)]
        if is_structured or not self.pending:
            queue = None
        before: list[Statement] = [*self.after(queue, arrays, arrays)]
        filling = [Directive("update", (clause, *on_queue(queue)))
                   for clause in naming("device", late, block)]
        outer = self.present
        self.present = outer + [array for array in new if isinstance(array, Array)]
        body = [*filling, *self.block(block), *self.after(queue, arrays, arrays)]
        self.present = outer
        early, kept = ([one for one in arrays if one not in some] for some in (late, changed))
        if is_structured:
            clauses = [clause for name, entering, leaving in (
                ("copy", early, changed), ("copyin", early, kept), ("copyout", late, changed),
                ("create", late, kept))
                for clause in naming(name, [one for one in entering if one in leaving], block)]
            return [*before, Construct(Directive("data", tuple(clauses)), tuple(body))]
        enter = Directive("enter data", (*naming("copyin", early, block),
                                         *naming("create", late, block), *on_queue(queue)))
        leave = [*naming("copyout", changed, block), *naming("delete", kept, block)]
        if new == arrays and choose([False, False, True]):
            before.append(enter)
            leave.append(Clause("finalize"))
        return [*before, enter, *body, Directive("exit data", (*leave, *on_queue(queue)))]

    def data_clauses(self, region: Compute, arrays: list[Array]) -> list[Clause]:
        choose, block = random.Random(region.style).choice, region.body
        names: dict[str, list[Array]] = {}
        for array in arrays:
            choices = ["copy"] if array in written(block) else ["copyin", "copyin", "copy"]
            if array in self.present:
                choices = ["present", "present", "copy", "create", "no_create"]
            is_whole = array.layout in (Layout.ASSUMED_SHAPE, Layout.ALLOCATABLE)
            if not array.is_sectioned and (is_whole or array in self.present):
                choices.append("")
            names.setdefault(choose(choices), []).append(array)
        return [clause for name in names if name for clause in naming(name, names[name], block)]

    def compute(self, region: Compute) -> list[Statement]:
        choose, block = random.Random(region.style + 1).choice, region.body
        arrays, queue = arguments(block), region.queue
        scalars = [one for one in outside(used(block), region) if isinstance(one, Scalar)]
        assigned = [scalar for scalar in scalars if scalar in written(block)]
        is_kernels = region.construct == "kernels"
        # `kernels` copies scalars in its queue's turn, when the host's loop may have moved on.
        if is_kernels and any(counter in scalars for counter in self.counters):
            queue = None
        moved: list[Variable] = [array for array in arrays if array not in self.present]
        moved += [*scalars, *SIZES] * is_kernels
        waits = self.after(None, list(scalars), [])
        waits += self.after(queue, [*arrays, *assigned, *moved], [*written(block), *moved])
        clauses = [*region.options, *self.data_clauses(region, arrays), *on_queue(queue)]
        clauses += [Clause("num_gangs", ("1",))] * region.has_one_gang
        if queue is None and not set(arrays) & set(self.present) and choose(range(8)) == 0:
            clauses.append(Clause("if", (Operation("!=", Type.BOOL, (T, Affine.of(2))),)))
        elif waits and waits[-1].clauses[1:] and choose(range(2)) == 0:
            clauses.append(replace(waits.pop().clauses[0], name="wait"))
        if not is_kernels and choose([False, False, True]):
            clauses += naming("firstprivate", [one for one in scalars if one not in assigned], ())
        body = tuple(map(with_loop_clauses, block))
        loop = body[0] if len(body) == 1 else None
        if (isinstance(loop, Loop) and loop.directive and region.locals == Locals()
                and Clause("seq") not in loop.directive.clauses and choose([True, True, False])):
            combined = Directive(f"{region.construct} loop", (*loop.directive.clauses, *clauses))
            return [*waits, replace(loop, directive=combined)]
        if not is_kernels:
            on_scalars = [one for one in reductions(region) if isinstance(one.arguments[0], Scalar)]
            clauses += choose([on_scalars, naming("copy", assigned, ())])
            clauses += privates(region.locals, block)
        return [*waits, Construct(Directive(region.construct, tuple(clauses)), body, region.locals)]


def with_directives(block: Block) -> Block:
    planner = Planner()
    planned = planner.block(block)
    return planned + ((Directive("wait"),) if planner.pending else ())
