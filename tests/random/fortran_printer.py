"""Prints programs as Fortran, with the order of subscripts reversed."""

from model import (Affine, Array, Assign, Block, Constant, Construct, Element, Expression, If,
                   Layout, Leave, Locals, Loop, Operation, Program, Range, Scalar, Type, Variable,
                   arguments, parts, used)
from printer import Printer, function_variables, indented, results

ATTRIBUTES = {Layout.POINTER: ", pointer", Layout.ALLOCATABLE: ", allocatable"}


def type_name(of: Type) -> str:
    if of == Type.BOOL:
        return "logical"
    return f"{'real' if of.is_real else 'integer'}({abs(of.code)})"


def rank(array: Array) -> int:
    return 1 if array.layout == Layout.FLAT else len(array.extents)


def last(loop: Loop) -> Expression:
    if loop.comparison in ("<=", ">="):
        return loop.bound
    if isinstance(loop.bound, Affine):
        return loop.bound - 1
    return Operation("-", Type.I32, (loop.bound, Constant(1)))


def step(loop: Loop) -> Affine:
    return loop.step * (-1 if loop.comparison == ">=" else 1)


def fits_array_syntax(loop: Loop) -> bool:
    """Whether the loop is one assignment whose only uses of the counter can become sections."""
    assign = loop.body[0]
    if len(loop.body) > 1 or not isinstance(assign, Assign) or assign.is_atomic:
        return False

    def is_section(part: Expression) -> bool:
        if not isinstance(part, Element) or rank(part.array) != len(part.subscripts):
            return False
        moving = [one for one in part.subscripts if loop.counter in parts(one)]
        return len(moving) == 1 and isinstance(moving[0], Affine)

    everything = [*parts(assign.target), *parts(assign.value)]
    return (isinstance(loop.first, Affine) and isinstance(loop.bound, Affine)
            and is_section(assign.target)
            and everything.count(loop.counter) == sum(map(is_section, everything)))


class FortranPrinter(Printer):
    suffix = ".F90"
    sentinel = "!$acc"
    head = """\
    #ifdef PLAIN
    #define programs plain_programs
    #define list_trials list_plain_trials
    #endif
    module programs
    use iso_c_binding
    implicit none
    interface
      subroutine add_trial(program, seed, n, m, p, t, placement, work) bind(c)
        import
        type(c_funptr), value :: program
        integer(c_int), value :: seed, n, m, p, t, placement, work
      end subroutine
      type(c_ptr) function new_array(name, type, count, may_overlap) bind(c)
        import
        integer(c_int), value :: name, type, count, may_overlap
      end function
      subroutine copy_bytes(to, from, count) bind(c)
        import
        type(*) :: to(*), from(*)
        integer(c_int), value :: count
      end subroutine
      subroutine keep(result) bind(c)
        import
        real(c_double), value :: result
      end subroutine
    end interface
    contains"""
    operations = {
        "mask": "iand({0}, {1})", "&": "iand({0}, {1})", "|": "ior({0}, {1})",
        "^": "ieor({0}, {1})", "%": "mod({0}, {1})", "min": "min({0}, {1})", "max": "max({0}, {1})",
        "abs": "abs({0})", "select": "merge({1}, {2}, {0})", "!=": "{0} /= {1}",
        "&&": "{0} .and. {1}", "||": "{0} .or. {1}",
    }
    reduction_names = {"&": "iand", "|": "ior", "^": "ieor", "&&": ".and.", "||": ".or."}
    converted_in_values = (Type.I8, Type.I16, Type.I64)
    converted_in_subscripts = (Type.I8, Type.I16)

    def __init__(self) -> None:
        self.sliced: Loop | None = None  # the loop that is being printed as sections

    def cast(self, to: Type, value: Expression) -> str:
        text = f"merge(1, 0, {self.text(value)})" if value.type == Type.BOOL else self.text(value)
        return f"{'real' if to.is_real else 'int'}({text}, {abs(to.code)})"

    def constant(self, constant: Constant) -> str:
        if constant.type == Type.BOOL:
            return ".true." if constant.value else ".false."
        value = float(constant.value) if constant.type.is_real else constant.value
        return f"{value}{'' if abs(constant.type.code) == 4 else f'_{abs(constant.type.code)}'}"

    def index(self, subscript: Expression, lower_bound: int) -> str:
        if not isinstance(subscript, Affine):
            return f"{self.operand(subscript)} + {self.operand(Affine.of(lower_bound))}"
        loop, form = self.sliced, subscript + lower_bound
        factor = dict(form.terms).get(loop.counter, 0) if loop else 0
        if not loop or not factor:
            return self.subscript(form)
        rest = form - Affine.of(loop.counter) * factor
        ends = [rest + end * factor for end in (loop.first, last(loop)) if isinstance(end, Affine)]
        stride = step(loop) * factor
        return ":".join(map(self.text, ends + [stride] * (stride != Affine.of(1))))

    def element(self, element: Element) -> str:
        array = element.array
        if rank(array) < len(element.subscripts):
            return f"{array.name}({self.flat_index(element)} + 1)"
        indices = [self.index(one, array.lower_bound) for one in reversed(element.subscripts)]
        return f"{array.name}({', '.join(indices)})"

    def section(self, array: Array, rows: Range | None) -> str:
        if rows is None:
            return array.name
        if rank(array) < len(array.extents):
            row = self.product(array.extents[1:])
            return f"{array.name}({rows.low} * {row} + 1:{self.operand(rows.high + 1)} * {row})"
        return (f"{array.name}({':, ' * (rank(array) - 1)}{rows.low + array.lower_bound}:"
                f"{self.text(rows.high + array.lower_bound)})")

    def assignment(self, assign: Assign) -> str:
        target, value = assign.target, assign.value
        if assign.operator:
            value = Operation(assign.operator, target.type, (target, value))
        return f"{self.text(target)} = {self.text(value)}"

    def declaration(self, variable: Variable) -> str:
        if isinstance(variable, Scalar):
            return f"{type_name(variable.type)} :: {variable.name}"
        low, layout = variable.lower_bound, variable.layout
        bounds = [f"{low}:" * (low != 1) or ":"] * rank(variable)
        if layout == Layout.FLAT:
            bounds = [self.product(variable.extents)]
        elif layout == Layout.SHAPED:
            bounds = [f"{low}:" * (low != 1) + self.text(extent + (low - 1))
                      for extent in reversed(variable.extents)]
        return (f"{type_name(variable.type)}{ATTRIBUTES.get(layout, '')} :: "
                f"{variable.name}({', '.join(bounds)})")

    def body(self, block: Block, own: Locals = Locals()) -> list[str]:
        declared = [self.declaration(one) for one in own.declared if one in used(block)]
        lines = indented(declared + self.block(block))
        return indented(["block", *lines, "end block"]) if declared else lines

    def loop(self, loop: Loop) -> list[str]:
        if loop.prefers_array_syntax and fits_array_syntax(loop):
            self.sliced = loop
            lines = self.block(loop.body)
            self.sliced = None
            return lines
        control = [loop.first, last(loop), *[step(loop)] * (step(loop) != Affine.of(1))]
        return [f"do {loop.counter.name} = {', '.join(map(self.text, control))}",
                *self.body(loop.body, loop.locals), "end do"]

    def branch(self, branch: If) -> list[str]:
        otherwise = ["else", *self.body(branch.otherwise)] if branch.otherwise else []
        return [f"if ({self.text(branch.test)}) then", *self.body(branch.body), *otherwise,
                "end if"]

    def leave(self, leave: Leave) -> str:
        return "exit" if leave.ends_loop else "cycle"

    def construct(self, construct: Construct) -> list[str]:
        return [*self.body(construct.body, construct.locals),
                f"{self.sentinel} end {construct.directive.name}"]

    def function(self, program: Program, body: Block) -> list[str]:
        arrays, kept = arguments(program.body), results(program)
        declared = [self.declaration(one) for one in (*arrays, *function_variables(program))]
        started = [self.assignment(Assign(one, Constant(0, one.type))) for one in kept]
        calls = [f"call keep({self.cast(Type.F64, one)})" for one in kept]
        names = ", ".join(["n, m, p, t", *(array.name for array in arrays)])
        lines = ["integer :: n, m, p, t", *declared, *started, *self.block(body), *calls]
        return [f"subroutine p{program.seed}({names})", *indented(lines), "end subroutine"]

    def runner(self, program: Program) -> list[str]:
        declared, before, passed, after = ["integer(c_int), value :: n, m, p, t"], [], [], []
        for array in arguments(program.body):
            name, of, colons = array.name, type_name(array.type), ", :" * (rank(array) - 1)
            shape = [self.text(extent) for extent in reversed(array.extents)]
            if array.layout == Layout.FLAT:
                shape = [self.product(array.extents)]
            is_contiguous = array.layout != Layout.POINTER
            declared.append(f"{of}, pointer{', contiguous' * is_contiguous} :: {name}(:{colons})")
            before.append(f"call c_f_pointer({self.new_array(array)}, {name}, "
                          f"[{', '.join(shape)}])")
            passed.append(name)
            if array.layout not in (Layout.ALLOCATABLE, Layout.STRIDED):
                continue
            copy = f"{name}_copy"
            declared.append(f"{of}, allocatable :: {copy}(:{colons})")
            if array.layout == Layout.STRIDED:
                shape[0] = f"2 * ({shape[0]})"
            before.append(f"allocate({copy}({', '.join(shape)}))")
            passed[-1] = copy + f"(::2{colons})" * (array.layout == Layout.STRIDED)
            # An assignment would be one more nest to transform.
            size = f"{abs(array.type.code)} * size({name})"
            before.append(f"call copy_bytes({passed[-1]}, {name}, {size})")
            after.append(f"call copy_bytes({name}, {passed[-1]}, {size})")
        call = f"call p{program.seed}({', '.join(['n, m, p, t', *passed])})"
        return [f'subroutine run{program.seed}(n, m, p, t) bind(c, name="")',
                *indented([*declared, *before, call, *after]), "end subroutine"]

    def trial_list(self, trials: list[tuple[int, str]]) -> list[str]:
        return ["subroutine list_trials() bind(c)",
                *(f"  call add_trial(c_funloc(run{seed}), {rest})" for seed, rest in trials),
                "end subroutine", "end module"]
