"""Generates expressions whose values are defined, and the same on every device.

Integers are masked before they are multiplied or stored, so none overflows. No real becomes an
integer. The operands of reductions are small whole numbers, whose sums are exact in any order.
"""

from accesses import Accesses
from model import (SIZES, Affine, Constant, Expression, Operation, Scalar, Type, cast)
from scope import Draft, Scope


def masked(value: Expression, mask: int) -> Expression:
    return Operation("mask", Type.I32, (value, Constant(mask)))


def compared(name: str, left: Expression, right: Expression) -> Expression:
    return Operation(name, Type.BOOL, (left, right))


class Values:
    def __init__(self, draft: Draft, accesses: Accesses) -> None:
        self.draft = draft
        self.accesses = accesses

    def counters(self, scope: Scope) -> Affine:
        draft = self.draft
        scalars = [frame.counter for frame in scope.frames] or list(SIZES)
        form = Affine.of(draft.pick(*scalars))
        if draft.chance(0.4):
            form += Affine.of(draft.pick(*scalars)) * draft.pick(1, -1, 2)
        return form

    def stored(self, scope: Scope) -> Expression:
        if not scope.visible or not self.draft.chance(0.4):
            return self.accesses.source(scope)
        place = self.accesses.place_in(scope, self.draft.pick(*scope.visible[-3:]).variable)
        return cast(Type.I32, place) if place.type == Type.BOOL else place

    def test(self, scope: Scope) -> Expression:
        draft = self.draft
        if draft.chance(0.2):
            return compared(draft.pick("&&", "||"), self.test(scope), self.test(scope))
        if draft.chance(0.25):
            value = self.stored(scope)
            if value.type.is_real:
                return compared(draft.pick("<", ">"), value, Constant(0.25, value.type))
            return compared("==", masked(cast(Type.I32, value), 1), Constant(0))
        if draft.chance(0.2):
            remainder = Operation("%", Type.I32, (self.counters(scope), Constant(draft.pick(2, 3))))
            return compared(draft.pick("==", "!="), remainder, Constant(draft.pick(0, 1)))
        size = Affine.of(draft.pick(*SIZES))
        right = draft.pick(self.counters(scope), size, size - 2, Affine.of(draft.pick(0, 3, 17)))
        return compared(draft.pick("<", "<", "<=", ">", ">=", "!=", "!=", "=="),
                        self.counters(scope), right)

    def integer(self, scope: Scope, size: int) -> Expression:
        draft = self.draft
        if size == 0:
            value = self.counters(scope) if draft.chance(0.2) else self.stored(scope)
            if value.type.is_real:
                value = compared("<", value, Constant(0.5, value.type))
            if isinstance(value, Scalar) or value.type == Type.U32:
                return masked(cast(Type.I32, value), 1023)
            return cast(Type.I32, value)
        left, right = self.integer(scope, size - 1), self.integer(scope, draft.pick(0, size - 1))
        if draft.chance(draft.guards):
            return Operation("select", Type.I32, (self.test(scope), left, right))
        name = draft.pick("+", "+", "-", "*", "*", "^", "min", "max")
        if name == "*":
            left, right = masked(left, 1023), masked(right, 255)
        return Operation(name, Type.I32, (left, right))

    def real(self, scope: Scope, of: Type, size: int) -> Expression:
        draft = self.draft
        if size == 0:
            return cast(of, self.counters(scope) if draft.chance(0.06) else self.stored(scope))
        left = self.real(scope, of, size - 1)
        # One factor is never written, so that few recurrences overflow or die away.
        if draft.chance(0.35):
            return Operation("*", of, (left, cast(of, self.accesses.source(scope, True))))
        if draft.chance(0.05):
            return Operation("abs", of, (left,))
        right = self.real(scope, of, draft.pick(0, size - 1))
        if draft.chance(draft.guards):
            test = draft.pick(self.test(scope), compared("<", left, right))
            return Operation("select", of, (test, left, right))
        total = Operation(draft.pick("+", "+", "-"), of, (left, right))
        return Operation("*", of, (total, Constant(draft.pick(0.3, 0.5, -0.7), of)))

    def value(self, scope: Scope, of: Type) -> Expression:
        size = self.draft.pick(0, 1, 1, 1, 2, 2)
        if of.is_real:
            return self.real(scope, of, size)
        return cast(of, masked(self.integer(scope, size), 127 if of.code == 1 else 1023))

    def converted(self, total: Scalar, to: Type) -> Expression:
        if to.is_real:
            return cast(to, cast(Type.I32, total) if total.type == Type.BOOL else total)
        value = compared("<", total, Constant(9, total.type)) if total.type.is_real else total
        return cast(to, masked(cast(Type.I32, value), 127))

    def term(self, scope: Scope, of: Type) -> Expression:
        """For a real or an unsigned sum."""
        if self.draft.chance(0.1 if self.draft.is_contraction else 0.5):
            return self.value(scope, of)
        factors = self.accesses.factors(scope)
        if not of.is_real and any(factor.type.is_real for factor in factors):
            return self.value(scope, of)
        wide = of if of.is_real else Type.U32
        return cast(of, Operation("*", wide, tuple(cast(wide, factor) for factor in factors)))

    def exact(self, scope: Scope, of: Type, operator: str) -> Expression:
        """The operand of a reduction. A trial has too few iterations for its sum to be rounded."""
        if of == Type.BOOL:
            return self.test(scope)
        if operator == "*":
            return Operation("select", of, (self.test(scope), Constant(-1, of), Constant(1, of)))
        mask = (3 if of == Type.F32 else 63) if operator == "+" else 0xfffff
        return cast(of, masked(self.integer(scope, self.draft.pick(0, 1)), mask))
