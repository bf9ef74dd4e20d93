"""A random program, in terms that C, C++ and Fortran share.

Subscripts count from 0, and the first is the slowest. Each printer translates that.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass


class Type(enum.Enum):
    """The value is the code that compare.c knows it by: its bytes, negative for a real."""

    I8, I16, I32, I64 = "1", "2", "4", "8"
    U8, U16, U32, U64 = "1u", "2u", "4u", "8u"
    F32, F64 = "-4", "-8"
    BOOL = "0"

    @property
    def code(self) -> int:
        return int(self.value.rstrip("u"))

    @property
    def is_real(self) -> bool:
        return self.code < 0

    @property
    def is_unsigned(self) -> bool:
        return self.value.endswith("u")


class Layout(enum.Enum):
    """How a function receives an array."""

    FLAT = enum.auto()
    RESTRICT = enum.auto()
    SHAPED = enum.auto()  # variable-length in C, explicit-shape in Fortran
    VECTOR = enum.auto()
    MEMBER = enum.auto()  # a pointer in a struct
    VIEW = enum.auto()  # a class with operator()
    ASSUMED_SHAPE = enum.auto()
    STRIDED = enum.auto()  # assumed-shape, of every other element
    POINTER = enum.auto()
    ALLOCATABLE = enum.auto()


@dataclass(frozen=True)
class Scalar:
    name: str
    type: Type = Type.I32


@dataclass(frozen=True)
class Affine:
    terms: tuple[tuple[Scalar, int], ...] = ()
    constant: int = 0
    type = Type.I32

    @staticmethod
    def of(value: Scalar | int) -> Affine:
        return Affine((), value) if isinstance(value, int) else Affine(((value, 1),))

    def __add__(self, other: Affine | int) -> Affine:
        other = Affine.of(other) if isinstance(other, int) else other
        terms = dict(self.terms)
        for scalar, factor in other.terms:
            terms[scalar] = terms.get(scalar, 0) + factor
        return Affine(tuple(term for term in terms.items() if term[1]),
                      self.constant + other.constant)

    def __mul__(self, factor: int) -> Affine:
        return Affine() + Affine(tuple((scalar, own * factor) for scalar, own in self.terms),
                                 self.constant * factor)

    def __sub__(self, other: Affine | int) -> Affine:
        return self + other * -1

    def cover(self, other: Affine) -> Affine:
        """A form that is no less than either, given that no size or factor is negative."""
        terms = dict(self.terms)
        for scalar, factor in other.terms:
            terms[scalar] = max(terms.get(scalar, 0), factor)
        return Affine(tuple(terms.items()), max(self.constant, other.constant))

    def at(self, sizes: Mapping[Scalar, int]) -> int:
        return self.constant + sum(sizes[scalar] * factor for scalar, factor in self.terms)


# Every program's arguments. `t` is small, and counts time steps.
N, M, P, T = SIZES = Scalar("n"), Scalar("m"), Scalar("p"), Scalar("t")


@dataclass(frozen=True)
class Range:
    """Both ends are included, and `high` is in terms of the sizes."""

    low: int
    high: Affine


@dataclass(eq=False)
class Array:
    """The extents of an argument grow with each subscript that is generated for it."""

    name: str
    type: Type
    extents: list[Affine]
    layout: Layout
    lower_bound: int = 1  # in Fortran
    is_local: bool = False
    may_overlap: bool = False
    has_short_rows: bool = False  # flat, with subscripts that run on into the next row
    is_sectioned: bool = False  # clauses name only the rows that are used


@dataclass(frozen=True)
class Constant:
    value: float
    type: Type = Type.I32


@dataclass(frozen=True)
class Element:
    array: Array
    subscripts: tuple[Expression, ...]
    rows: Range

    @property
    def type(self) -> Type:
        return self.array.type


@dataclass(frozen=True)
class Operation:
    """`name` is a key of the printers' tables, or "cast"."""

    name: str
    type: Type
    operands: tuple[Expression, ...]


Expression = Scalar | Affine | Constant | Element | Operation
Variable = Scalar | Array


def cast(to: Type, value: Expression) -> Expression:
    return value if value.type == to else Operation("cast", to, (value,))


@dataclass(frozen=True)
class Section:
    array: Array
    rows: Range | None = None


@dataclass(frozen=True)
class Clause:
    name: str
    arguments: tuple[Expression | Section | str, ...] = ()
    prefix: str = ""


@dataclass(frozen=True)
class Directive:
    name: str
    clauses: tuple[Clause, ...] = ()


@dataclass(frozen=True)
class Assign:
    """With an operator, `target = target OPERATOR value`."""

    target: Scalar | Element
    value: Expression
    operator: str = ""
    reduces: bool = False
    is_atomic: bool = False
    defines: Variable | None = None  # which may not be read without this statement


@dataclass(frozen=True)
class Locals:
    """The variables that each iteration, or gang, has its own of."""

    declared: tuple[Variable, ...] = ()
    private: tuple[Variable, ...] = ()


@dataclass(frozen=True)
class Loop:
    """`for (counter = first; counter COMPARISON bound; counter += step)`; `>` counts down."""

    counter: Scalar
    first: Expression
    comparison: str
    bound: Expression
    step: Affine
    most_trips: Affine
    body: Block = ()
    locals: Locals = Locals()
    directive: Directive | None = None
    joined: int = 0  # the loops inside that the directive collapses or tiles with this one
    prefers_array_syntax: bool = False


@dataclass(frozen=True)
class If:
    test: Expression
    body: Block
    otherwise: Block = ()
    protects: bool = False  # subscripts in the body rely on the test


@dataclass(frozen=True)
class Leave:
    ends_loop: bool


@dataclass(frozen=True)
class Compute:
    """directives.py adds the clauses that make it valid, choosing among them by `style`."""

    construct: str
    body: Block
    style: int
    locals: Locals = Locals()
    options: tuple[Clause, ...] = ()
    has_one_gang: bool = False
    queue: int | None = None


@dataclass(frozen=True)
class Lifetime:
    """The arrays are on the device throughout the body. directives.py says how."""

    arrays: tuple[Array, ...]
    body: Block
    style: int


@dataclass(frozen=True)
class Construct:
    directive: Directive
    body: Block
    locals: Locals = Locals()


Statement = Assign | Loop | If | Leave | Compute | Lifetime | Construct | Directive
Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Trial:
    """One run. `placement` and `work` are as in compare.c."""

    sizes: tuple[int, ...]
    placement: int
    work: int


@dataclass(frozen=True)
class Program:
    seed: int
    body: Block
    results: tuple[Scalar, ...]
    trials: tuple[Trial, ...]


def blocks(statement: Statement) -> tuple[Block, ...]:
    if isinstance(statement, If):
        return statement.body, statement.otherwise
    return (statement.body,) if isinstance(statement, Loop | Compute | Lifetime | Construct) else ()


def statements(block: Block) -> Iterator[Statement]:
    """Those of the block and all inside them."""
    for statement in block:
        yield statement
        for inner in blocks(statement):
            yield from statements(inner)


def parts(expression: Expression) -> Iterator[Expression]:
    yield expression
    inner: Iterable[Expression] = ()
    if isinstance(expression, Affine):
        inner = [scalar for scalar, _ in expression.terms]
    elif isinstance(expression, Element):
        inner = expression.subscripts
    elif isinstance(expression, Operation):
        inner = expression.operands
    for part in inner:
        yield from parts(part)


def expressions(block: Block) -> Iterator[Expression]:
    """All that the block evaluates or assigns to, and their parts."""
    for statement in statements(block):
        roots: tuple[Expression, ...] = ()
        if isinstance(statement, Assign):
            roots = statement.target, statement.value
        elif isinstance(statement, Loop):
            roots = statement.counter, statement.first, statement.bound, statement.step
        elif isinstance(statement, If):
            roots = (statement.test,)
        for root in roots:
            yield from parts(root)


def variable_of(place: Scalar | Element) -> Variable:
    return place.array if isinstance(place, Element) else place


def used(block: Block) -> list[Variable]:
    return list(dict.fromkeys(variable_of(part) for part in expressions(block)
                              if isinstance(part, Scalar | Element)))


def written(block: Block) -> list[Variable]:
    return list(dict.fromkeys(variable_of(statement.target) for statement in statements(block)
                              if isinstance(statement, Assign)))


def arguments(block: Block) -> list[Array]:
    return [array for array in used(block) if isinstance(array, Array) and not array.is_local]


def all_locals(block: Block) -> Locals:
    each = [statement.locals for statement in statements(block)
            if isinstance(statement, Loop | Compute | Construct)]
    return Locals(sum((one.declared for one in each), ()), sum((one.private for one in each), ()))
