"""Makes a failing program smaller, by steps that each leave it valid and its behaviour defined."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from model import (Assign, Block, Compute, Constant, Directive, Element, Expression, If, Leave,
                   Lifetime, Operation, Program, Statement, Type, blocks, statements, used)


def simpler_values(value: Expression) -> Iterator[Expression]:
    """None is larger in size, so nothing overflows, and an exact sum stays exact."""
    if isinstance(value, Constant):
        return
    if value.type != Type.BOOL:
        yield Constant(1, value.type)
    if not isinstance(value, Operation):
        return
    if value.name != "mask":
        yield from (operand for operand in value.operands
                    if operand.type == value.type and not isinstance(operand, Constant))
    for i, operand in enumerate(value.operands):
        for simpler in simpler_values(operand) if isinstance(operand, Operation | Element) else ():
            yield replace(value, operands=(*value.operands[:i], simpler, *value.operands[i + 1:]))


def without_parts(statement: Statement) -> Iterator[Block]:
    yield ()
    if isinstance(statement, Lifetime) or isinstance(statement, If) and not statement.protects:
        yield from filter(None, blocks(statement))


def without_details(statement: Statement) -> Iterator[Block]:
    if isinstance(statement, Assign):
        yield from ((replace(statement, value=value),) for value in simpler_values(statement.value))
    elif isinstance(statement, If) and not statement.protects:
        yield from ((replace(statement, test=test),) for test in simpler_values(statement.test))
    elif isinstance(statement, Compute):
        yield from [(replace(statement, queue=None),)] * (statement.queue is not None)
        for option in statement.options:
            options = tuple(other for other in statement.options if other != option)
            yield (replace(statement, options=options),)


def variants(block: Block, change: Callable[[Statement], Iterator[Block]]) -> Iterator[Block]:
    """The block with one statement changed. A statement whose body becomes empty goes."""
    for i, statement in enumerate(block):
        before, after = block[:i], block[i + 1:]
        yield from (before + changed + after for changed in change(statement))
        if isinstance(statement, Assign | Leave | Directive):
            continue
        for body in filter(None, variants(statement.body, change)):
            yield (*before, replace(statement, body=body), *after)
        if isinstance(statement, If):
            for otherwise in variants(statement.otherwise, change):
                yield (*before, replace(statement, otherwise=otherwise), *after)


def defined(block: Block) -> set[object]:
    return {one.defines for one in statements(block) if isinstance(one, Assign)}


def shrink(program: Program, fails: Callable[[Program], bool], attempts: int) -> Program:
    """Tries at most `attempts` smaller programs, and keeps each that still fails."""
    needed, tried = defined(program.body), set[Block]()
    for change in without_parts, without_details, without_parts:
        # The variants before this one have been tried on a larger program, and passed.
        position = 0
        while len(tried) < attempts:
            bodies = [body for body in variants(program.body, change)
                      if body and needed & set(used(body)) <= defined(body)]
            if position >= len(bodies):
                break
            candidate = replace(program, body=bodies[position])
            if candidate.body not in tried and fails(candidate):
                program = candidate
            else:
                position += 1
            tried.add(candidate.body)
    return program
