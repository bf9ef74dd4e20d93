"""What a statement may use at its place in a program that is being generated."""

from __future__ import annotations

import enum
import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from model import SIZES, Affine, Array, Expression, Locals, Range, Scalar, Type, Variable

Choice = TypeVar("Choice")


class Draft:
    """The program's source of chance, and all that belongs to it as a whole.

    Each program draws its own rates, so that some are plain enough for every optimisation and
    others are full of one oddity.
    """

    def __init__(self, source: random.Random, language: str, is_openacc: bool) -> None:
        self.random = source
        self.language = language
        self.is_openacc = is_openacc
        # No loop is said to be independent, so arrays may overlap and rows may run into the next.
        self.promises_nothing = not is_openacc or self.chance(0.2)
        self.odd_bounds = self.pick(0, 0, 0.15, 0.4)
        self.odd_counters = self.pick(0, 0, 0.3, 0.8)
        self.odd_subscripts = self.pick(0, 0, 0.1, 0.3)
        self.offsets = self.pick(0, 0.2, 0.7)
        self.guards = self.pick(0, 0, 0.15, 0.4)
        self.imperfection = self.pick(0, 0.2, 0.5)
        self.scalar_use = self.pick(0, 0.3, 0.6)
        self.new_arrays = self.pick(0.05, 0.3, 0.7)
        self.hazards = self.pick(0, 0, 0.1, 0.3)
        self.irregularity = self.pick(0, 0, 0.15, 0.3) if is_openacc else self.pick(*[0] * 7, 0.1)
        # Neighbouring nests over the same few arrays, which can be fused, or tiled in time.
        self.is_stencil = self.chance(0.2)
        if self.is_stencil:
            self.odd_bounds, self.odd_subscripts = self.odd_bounds / 4, self.odd_subscripts / 4
            self.new_arrays, self.irregularity, self.hazards = 0.05, 0, self.hazards / 4
            self.scalar_use /= 4
        # Sums of products whose factors are shared between iterations, which get register tiles.
        self.is_contraction = not self.is_stencil and self.chance(0.2)
        if self.is_contraction:
            self.odd_subscripts, self.guards = self.odd_subscripts / 3, self.guards / 2
            self.new_arrays, self.irregularity, self.hazards = 0.9, 0, self.hazards / 4
        # A negative counter in a sum with an unsigned one would wrap.
        self.has_unsigned = language != "fortran" and self.chance(0.6)
        integers = [Type.I8, Type.I16, Type.I32, Type.I64]
        integers += [Type.U8, Type.U16, Type.U32] * self.has_unsigned
        self.types = self.pick([Type.F64], [Type.F64], [Type.F32], [self.pick(*integers)],
                               [Type.F64, Type.F32, self.pick(*integers)], [Type.F64, Type.I32])
        self.roles: dict[Array, tuple[Affine, ...]] = {}  # the size that each dimension follows
        self.inputs: list[Array] = []
        self.results: list[Scalar] = []
        self.limits = dict.fromkeys(SIZES, 400_000)
        self.names = 0

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def some(self, choices: Sequence[Choice], probability: float) -> list[Choice]:
        return [choice for choice in choices if self.chance(probability)]

    def name(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    def limit(self, form: Affine, most: int) -> None:
        for size, _ in form.terms:
            self.limits[size] = min(self.limits[size], most)


class Order(enum.Enum):
    SEQUENTIAL = enum.auto()
    HOPED = enum.auto()  # mostly free of dependences, which the compiler has to find out
    PROMISED = enum.auto()  # a directive says that it has none


@dataclass(frozen=True)
class Subscript:
    expression: Expression
    range: Range


@dataclass(frozen=True)
class Frame:
    """An enclosing loop.

    The iterations of a parallel one stay apart because each array that they write has one
    dimension with the same one-to-one subscript in all accesses. `pins` has that dimension and
    subscript, or None for an array that the loop only reads. An array's first access decides.
    """

    counter: Scalar
    range: Range
    role: Affine
    order: Order
    may_reorder: bool  # the compiler may find reductions in it
    pins: dict[Array, tuple[int, Subscript] | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Visible:
    """A scalar or local array that has a value, and the number of loops around its definition."""

    variable: Variable
    depth: int
    is_writable: bool = True


@dataclass(frozen=True)
class Total:
    """A scalar that may only be updated with its operator. If it is exact, in any order."""

    scalar: Scalar
    operator: str
    depth: int
    is_exact: bool


@dataclass
class Home:
    """Collects the locals of a loop or a construct."""

    declared: list[Variable] = field(default_factory=list)
    private: list[Variable] = field(default_factory=list)

    def locals(self) -> Locals:
        return Locals(tuple(self.declared), tuple(self.private))


@dataclass(frozen=True)
class Scope:
    frames: tuple[Frame, ...] = ()
    guarded: tuple[tuple[Scalar, Range], ...] = ()
    visible: tuple[Visible, ...] = ()
    totals: tuple[Total, ...] = ()
    home: Home | None = None  # without one, new variables are the function's
    construct: str = ""
    levels: tuple[str, ...] = ()  # those that loops may still name
    needs_gangs: bool = False  # each gang runs this code, so the next loop must share them out

    def range_of(self, frame: Frame) -> Range:
        return dict(self.guarded).get(frame.counter, frame.range)

    def seeing(self, variable: Variable, is_writable: bool = True) -> Scope:
        return replace(self, visible=(*self.visible,
                                      Visible(variable, len(self.frames), is_writable)))

    def may_carry(self, depth: int, variable: Variable, ignores_hopes: bool) -> bool:
        """Whether the loops from `depth` on may pass it from one iteration to the next."""
        return all((frame.order == Order.SEQUENTIAL or frame.order == Order.HOPED and ignores_hopes)
                   and not (frame.may_reorder and variable.type.is_real)
                   for frame in self.frames[depth:])
