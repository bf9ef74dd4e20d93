"""What the printers of all languages share: the walk over statements and expressions."""

import abc
import textwrap
from collections.abc import Mapping

from directives import with_directives
from model import (SIZES, Affine, Array, Assign, Block, Clause, Constant, Construct, Directive,
                   Element, Expression, If, Leave, Loop, Operation, Program, Range, Scalar, Section,
                   Statement, Type, Variable, all_locals, used)


def indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


def function_variables(program: Program) -> list[Variable]:
    """The scalars and local arrays that no inner block declares."""
    others = (*SIZES, *all_locals(program.body).declared)
    return [one for one in used(program.body)
            if one not in others and (isinstance(one, Scalar) or one.is_local)]


def results(program: Program) -> list[Scalar]:
    variables = function_variables(program)
    return [scalar for scalar in dict.fromkeys(program.results) if scalar in variables]


class Printer(abc.ABC):
    """A file has each program as `pSEED`, `runSEED` to give it arrays, and a list of trials."""

    suffix: str
    sentinel: str
    head: str
    operations: Mapping[str, str]
    reduction_names: Mapping[str, str] = {}
    # Counters that become `int` in a sum. A subscript is never negative, so may stay unsigned.
    converted_in_values: tuple[Type, ...]
    converted_in_subscripts: tuple[Type, ...]

    @abc.abstractmethod
    def cast(self, to: Type, value: Expression) -> str: ...

    @abc.abstractmethod
    def constant(self, constant: Constant) -> str: ...

    @abc.abstractmethod
    def element(self, element: Element) -> str: ...

    @abc.abstractmethod
    def section(self, array: Array, rows: Range | None) -> str: ...

    @abc.abstractmethod
    def assignment(self, assign: Assign) -> str: ...

    @abc.abstractmethod
    def loop(self, loop: Loop) -> list[str]: ...

    @abc.abstractmethod
    def branch(self, branch: If) -> list[str]: ...

    @abc.abstractmethod
    def leave(self, leave: Leave) -> str: ...

    @abc.abstractmethod
    def construct(self, construct: Construct) -> list[str]: ...

    @abc.abstractmethod
    def function(self, program: Program, body: Block) -> list[str]: ...

    @abc.abstractmethod
    def runner(self, program: Program) -> list[str]: ...

    @abc.abstractmethod
    def trial_list(self, trials: list[tuple[int, str]]) -> list[str]:
        """Takes each trial's seed, and add_trial's arguments after the first."""

    def affine(self, form: Affine, is_subscript: bool = False) -> str:
        """With all additions first, so that no part of a subscript is negative."""
        converted = self.converted_in_subscripts if is_subscript else self.converted_in_values
        terms = []
        for scalar, factor in form.terms:
            text = self.cast(Type.I32, scalar) if scalar.type in converted else scalar.name
            terms.append((factor < 0, text if abs(factor) == 1 else f"{abs(factor)} * {text}"))
        if form.constant or not terms:
            terms.append((form.constant < 0, str(abs(form.constant))))
        terms.sort(key=lambda term: term[0])
        text = " ".join(f"{'-' if is_negative else '+'} {term}" for is_negative, term in terms)
        return text.removeprefix("+ ")

    def text(self, expression: Expression) -> str:
        if isinstance(expression, Affine):
            return self.affine(expression)
        if isinstance(expression, Constant):
            return self.constant(expression)
        if isinstance(expression, Element):
            return self.element(expression)
        if isinstance(expression, Scalar):
            return expression.name
        if expression.name == "cast":
            return self.cast(expression.type, expression.operands[0])
        return self.operation_form(expression).format(*map(self.operand, expression.operands))

    def operation_form(self, operation: Operation) -> str:
        return self.operations.get(operation.name, f"{{0}} {operation.name} {{1}}")

    def operand(self, expression: Expression) -> str:
        return self.grouped(self.text(expression))

    def grouped(self, text: str) -> str:
        depth = 0
        for character in text:
            depth += (character in "([") - (character in ")]")
            if depth == 0 and character in " -":
                return f"({text})"
        return text

    def subscript(self, expression: Expression) -> str:
        if isinstance(expression, Affine):
            return self.affine(expression, is_subscript=True)
        return self.text(expression)

    def product(self, extents: list[Affine]) -> str:
        return " * ".join(map(self.operand, extents)) or "1"

    def row_lengths(self, array: Array) -> list[Affine]:
        return [Affine(extent.terms) if array.has_short_rows and extent.terms else extent
                for extent in array.extents[1:]]

    def flat_index(self, element: Element) -> str:
        text = self.subscript(element.subscripts[0])
        for length, subscript in zip(self.row_lengths(element.array), element.subscripts[1:]):
            column = self.grouped(self.subscript(subscript))
            text = f"{self.grouped(text)} * {self.operand(length)} + {column}"
        return text

    def row_count(self, array: Array, rows: Range | None) -> Expression:
        if rows is None:
            return array.extents[0]
        count = rows.high - rows.low + 1
        return count if count.constant >= 0 else Operation("max", Type.I32, (count, Affine()))

    def new_array(self, array: Array) -> str:
        return (f"new_array({array.name[1:]}, {array.type.code}, {self.product(array.extents)}, "
                f"{int(array.may_overlap)})")

    def clause(self, clause: Clause) -> str:
        texts = [one if isinstance(one, str) else
                 self.section(one.array, one.rows) if isinstance(one, Section) else self.text(one)
                 for one in clause.arguments]
        prefix = clause.prefix and self.reduction_names.get(clause.prefix, clause.prefix) + ":"
        return clause.name + (f"({prefix}{', '.join(texts)})" if texts else "")

    def directive(self, directive: Directive | None) -> list[str]:
        if directive is None:
            return []
        return [" ".join([self.sentinel, directive.name, *map(self.clause, directive.clauses)])]

    def block(self, block: Block) -> list[str]:
        return [line for statement in block for line in self.statement(statement)]

    def statement(self, statement: Statement) -> list[str]:
        if isinstance(statement, Assign):
            atomic = Directive("atomic update") if statement.is_atomic else None
            return [*self.directive(atomic), self.assignment(statement)]
        if isinstance(statement, Loop):
            return self.directive(statement.directive) + self.loop(statement)
        if isinstance(statement, If):
            return self.branch(statement)
        if isinstance(statement, Leave):
            return [self.leave(statement)]
        if isinstance(statement, Construct):
            return self.directive(statement.directive) + self.construct(statement)
        assert isinstance(statement, Directive)
        return self.directive(statement)

    def file(self, programs: list[Program]) -> tuple[str, int]:
        """The text, and the line at which the last program's own function ends."""
        lines, end = textwrap.dedent(self.head).splitlines(), 0
        for program in programs:
            lines += ["", *self.function(program, with_directives(program.body))]
            end = len(lines)
            lines += ["", *self.runner(program)]
        trials = [(one.seed, ", ".join(map(str, (one.seed, *trial.sizes, trial.placement,
                                                 trial.work))))
                  for one in programs for trial in one.trials]
        return "\n".join([*lines, "", *self.trial_list(trials), ""]), end
