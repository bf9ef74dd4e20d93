"""Prints programs as C, and as C++."""

from model import (Affine, Array, Assign, Block, Constant, Construct, Element, Expression, If,
                   Layout, Leave, Locals, Loop, Operation, Program, Range, Scalar, Type, Variable,
                   arguments, statements, used)
from printer import Printer, function_variables, indented, results

TYPES = {
    Type.I8: "signed char", Type.I16: "short", Type.I32: "int", Type.I64: "long",
    Type.U8: "unsigned char", Type.U16: "unsigned short", Type.U32: "unsigned", Type.U64: "size_t",
    Type.F32: "float", Type.F64: "double", Type.BOOL: "bool",
}
REAL_OPERATIONS = {"min": "fmin({0}, {1})", "max": "fmax({0}, {1})", "abs": "fabs({0})"}
# An array's parameter, and the argument for it.
PASSING = {
    Layout.FLAT: ("{type}* {name}", "{name}"),
    Layout.RESTRICT: ("{type}* __restrict {name}", "{name}"),
    Layout.SHAPED: ("{type} (*{name}){rows}", "(void*){name}"),
    Layout.VECTOR: ("std::vector<{type}>& {name}", "{name}_copy"),
    Layout.MEMBER: ("View<{type}> {name}", "View<{type}>{{{name}}}"),
    Layout.VIEW: ("const View<{type}>& {name}", "View<{type}>{{{name}, {{{lengths}}}}}"),
}
DECLARATIONS = """
    void add_trial(void (*program)(int, int, int, int), int, int, int, int, int, int, int);
    void* new_array(int name, int type, int count, int may_overlap);
    void keep(double result);
    #ifdef PLAIN
    #define list_trials list_plain_trials
    #endif
    void list_trials(void);
"""


class CPrinter(Printer):
    suffix = ".c"
    sentinel = "#pragma acc"
    head = """\
    #include <math.h>
    #include <stdbool.h>
    #include <stddef.h>
    #define MIN(x, y) ((x) < (y) ? (x) : (y))
    #define MAX(x, y) ((x) > (y) ? (x) : (y))""" + DECLARATIONS
    operations = {"mask": "{0} & {1}", "min": "MIN({0}, {1})", "max": "MAX({0}, {1})",
                  "select": "{0} ? {1} : {2}"}
    converted_in_values = (Type.U32, Type.U64)
    converted_in_subscripts = ()

    def __init__(self) -> None:
        self.outliving: list[Scalar] = []

    def operation_form(self, operation: Operation) -> str:
        if operation.type.is_real and operation.name in REAL_OPERATIONS:
            return REAL_OPERATIONS[operation.name].replace("(", "f(", operation.type == Type.F32)
        return super().operation_form(operation)

    def cast(self, to: Type, value: Expression) -> str:
        return f"({TYPES[to]}){self.operand(value)}"

    def constant(self, constant: Constant) -> str:
        if constant.type.is_real:
            return f"{float(constant.value)}{'f' * (constant.type == Type.F32)}"
        return str(constant.value)

    def pointer(self, array: Array) -> str:
        return array.name + ".data" * (array.layout == Layout.MEMBER)

    def element(self, element: Element) -> str:
        array, subscripts = element.array, list(map(self.subscript, element.subscripts))
        if array.layout == Layout.SHAPED:
            return f"{array.name}[{']['.join(subscripts)}]"
        if array.layout == Layout.VIEW:
            return f"{array.name}({', '.join(subscripts)})"
        return f"{self.pointer(array)}[{self.flat_index(element)}]"

    def section(self, array: Array, rows: Range | None) -> str:
        if array.is_local:
            return array.name
        first, count = rows.low if rows else 0, self.operand(self.row_count(array, rows))
        if array.layout == Layout.SHAPED or len(array.extents) == 1:
            columns = "".join(f"[0:{self.text(extent)}]" for extent in array.extents[1:])
            return f"{self.pointer(array)}[{first}:{count}]{columns}"
        row = self.product(array.extents[1:])
        return f"{self.pointer(array)}[{first and f'{first} * {row}'}:{count} * {row}]"

    def assignment(self, assign: Assign) -> str:
        target, value, operator = assign.target, assign.value, assign.operator
        if len(operator) > 1:
            value, operator = Operation(operator, target.type, (target, value)), ""
        return f"{self.text(target)} {operator}= {self.text(value)};"

    def declaration(self, variable: Variable) -> str:
        extent = f"[{self.text(variable.extents[0])}]" if isinstance(variable, Array) else ""
        return f"{TYPES[variable.type]} {variable.name}{extent}"

    def body(self, block: Block, own: Locals = Locals()) -> list[str]:
        declared = [self.declaration(one) + ";" for one in own.declared if one in used(block)]
        return [*indented(declared + self.block(block)), "}"]

    def loop(self, loop: Loop) -> list[str]:
        name, sign = loop.counter.name, "-" if ">" in loop.comparison else "+"
        start = name if loop.counter in self.outliving else self.declaration(loop.counter)
        step = sign * 2 if loop.step == Affine.of(1) else f" {sign}= {self.text(loop.step)}"
        return [f"for ({start} = {self.text(loop.first)}; "
                f"{name} {loop.comparison} {self.text(loop.bound)}; {name}{step}) {{",
                *self.body(loop.body, loop.locals)]

    def branch(self, branch: If) -> list[str]:
        otherwise = ["else {", *self.body(branch.otherwise)] if branch.otherwise else []
        return [f"if ({self.text(branch.test)}) {{", *self.body(branch.body), *otherwise]

    def leave(self, leave: Leave) -> str:
        return "break;" if leave.ends_loop else "continue;"

    def construct(self, construct: Construct) -> list[str]:
        return ["{", *self.body(construct.body, construct.locals)]

    def passing(self, array: Array) -> list[str]:
        rows = "".join(f"[{self.text(extent)}]" for extent in array.extents[1:])
        lengths = ", ".join(map(self.text, array.extents[1:]))
        return [form.format(type=TYPES[array.type], name=array.name, rows=rows, lengths=lengths)
                for form in PASSING[array.layout]]

    def signature(self, seed: int, parameters: str) -> str:
        return f"static {'__attribute__((noinline)) ' * (seed % 2)}void p{seed}({parameters})"

    def function(self, program: Program, body: Block) -> list[str]:
        self.outliving = results(program)
        counters = [one.counter for one in statements(body) if isinstance(one, Loop)]
        declared = [self.declaration(one) + (";" if isinstance(one, Array) else " = 0;")
                    for one in function_variables(program)
                    if one in self.outliving or one not in counters]
        parameters = ", ".join(["int n, int m, int p, int t",
                                *(self.passing(array)[0] for array in arguments(program.body))])
        kept = [f"keep({scalar.name});" for scalar in self.outliving]
        return [self.signature(program.seed, parameters) + " {",
                *indented(declared + self.block(body) + kept), "}"]

    def runner(self, program: Program) -> list[str]:
        arrays, before, after = arguments(program.body), [], []
        for array in arrays:
            name, of = array.name, TYPES[array.type]
            before.append(f"{of}* {name} = ({of}*){self.new_array(array)};")
            if array.layout == Layout.VECTOR:
                count = self.product(array.extents)
                before.append(f"std::vector<{of}> {name}_copy({name}, {name} + {count});")
                after.append(f"std::copy({name}_copy.begin(), {name}_copy.end(), {name});")
        passed = ", ".join(["n, m, p, t", *(self.passing(array)[1] for array in arrays)])
        return [f"static void run{program.seed}(int n, int m, int p, int t) {{",
                *indented([*before, f"p{program.seed}({passed});", *after]), "}"]

    def trial_list(self, trials: list[tuple[int, str]]) -> list[str]:
        return ["void list_trials(void) {",
                *(f"  add_trial(run{seed}, {rest});" for seed, rest in trials), "}"]


class CppPrinter(CPrinter):
    suffix = ".cpp"
    head = """\
    #include <math.h>
    #include <algorithm>
    #include <vector>
    namespace {
    template <class T> struct View {
      T* data;
      long row[3];
      T& operator()(long i) const { return data[i]; }
      T& operator()(long i, long j) const { return data[i * row[0] + j]; }
      T& operator()(long i, long j, long k) const { return data[(i * row[0] + j) * row[1] + k]; }
      T& operator()(long i, long j, long k, long l) const {
        return data[((i * row[0] + j) * row[1] + k) * row[2] + l];
      }
    };
    }
    extern "C" {""" + DECLARATIONS + "    }"
    operations = {**CPrinter.operations,
                  "min": "std::min<long>({0}, {1})", "max": "std::max<long>({0}, {1})"}

    def operation_form(self, operation: Operation) -> str:
        return super().operation_form(operation).replace("<long>", f"<{TYPES[operation.type]}>")

    def signature(self, seed: int, parameters: str) -> str:
        if seed % 3:
            return super().signature(seed, parameters)
        generic = parameters.replace("int", "Size", 4)
        return "template <class Size> " + super().signature(seed, generic)
