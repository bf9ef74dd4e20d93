#!/usr/bin/env python3
"""Writes random loop nests in the form of nests.c.

usage: random_nests.py SEED COUNT > nests.c

Each has independent loops over the elements of `c`, with sums, branches and early exits inside.
Subscripts are chosen among those that the loops' bounds keep inside the arrays.
"""

import random
import sys
from collections.abc import Callable

HEAD = """#include <math.h>
#include <stddef.h>
#include "nests.h"
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#ifdef PLAIN
#define kNests kPlainNests
#endif
"""


class Nest:
    """`i` stays below m, `j` below n, and each of `steps` below p."""

    def __init__(self, source: random.Random) -> None:
        self.random = source
        self.steps: list[str] = []
        self.scalars: list[str] = []
        self.names = 0
        self.depth = 0
        self.index_type = self.pick("int", "int", "int", "long")
        self.is_regular = self.chance(0.5)
        self.is_contraction = self.is_regular and self.chance(0.5)
        self.reduces = self.chance(0.2)

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    def element(self) -> str:
        k = self.pick(*self.steps) if self.steps else "0"
        if self.chance(0.1):
            k = f"(p - 1 - {k})"
        j = self.pick("j", "j", "j", "(n - 1 - j)")
        if not self.is_regular and self.chance(0.15):
            j = self.pick("((j + 1) % n)", "MAX(j - 1, 0)", "(j / 2)")
        return self.pick(f"a[i * p + {k}]", f"a[{k} * m + i]", f"b[{k} * n + {j}]",
                         f"b[{k} * n + {j}]", f"b[{j} * p + {k}]", f"a[{k}]")

    def value(self, size: int = 2) -> str:
        if self.is_contraction and self.steps:
            k = self.steps[-1]
            return (self.pick(f"a[i * p + {k}]", f"a[{k} * m + i]") + self.pick(" * ", " - ")
                    + self.pick(f"b[{k} * n + j]", f"b[j * p + {k}]", f"b[{k} * n + n - 1 - j]"))
        if size == 0:
            if self.chance(0.75):
                return self.element()
            return self.pick("0.3", "(double)(i - j)", "c[i * n + j] / 1024", *self.scalars)
        left, right = self.value(size - 1), self.value(self.random.randrange(size))
        forms = [f"({left} * {right})", f"({left} * {right})", f"({left} - {right})"]
        if not self.is_regular:
            forms += [f"({self.test()} ? {left} : {right})", f"fabs({left})", f"(float){left}"]
        return self.pick(*forms)

    def test(self) -> str:
        k = self.pick("i", *self.steps)
        if self.chance(0.2):
            return f"({self.test()} {self.pick('&&', '||')} {self.test()})"
        return self.pick(f"j <= {k}", f"{k} + j < n", "j > 0", "j == n - 2", f"j != {k}", "p > 8",
                         f"{k} % 3 == 1", "i < m - 1", f"{self.element()} > 0")

    def loop(self, variable: str, first: str, end: str) -> str:
        declared = f"{self.index_type} {variable}"
        if self.chance(0.15):
            return f"for ({declared} = {end} - 1; {variable} >= {first}; {variable}--)"
        step = self.pick(*["1"] * 9, "2")
        return f"for ({declared} = {first}; {variable} < {end}; {variable} += {step})"

    def block(self, make: Callable[[], str]) -> str:
        outer = list(self.scalars)
        self.depth += 1
        text = "{\n" + make() + "}\n"
        self.depth -= 1
        self.scalars = outer
        return text

    def inner_loop(self) -> str:
        k = self.name("k")
        if self.steps:
            first, end = self.pick("0", "0", f"{self.steps[0]} % 2"), self.pick("MIN(p, 3)")
        else:
            first = self.pick("0", "0", "0", "1", "i", "j", "MAX(j - 9, 0)")
            end = self.pick("p", "p", "p", "MIN(i + 1, p)", "MIN(j, p)", "MIN(j + 9, p)")
            if self.is_contraction:
                first, end = self.pick("0", "1", "i", "j"), "p"
        self.steps.append(k)

        def body() -> str:
            leaves = ""
            goes_on = not self.is_contraction and self.chance(0.4)
            if not self.is_regular and self.chance(0.3):
                leaves = f"if ({self.test()}) {self.pick('break', 'continue')};\n"
            return self.update() + leaves + (self.statement() if goes_on else "")

        text = self.loop(k, first, end) + self.block(body)
        self.steps.pop()
        return text

    def update(self) -> str:
        target = self.pick("c[i * n + j]", *self.scalars, *self.scalars)
        if self.chance(0.15):
            return f"{target} = MIN({target}, {self.element()} + {self.element()});\n"
        return f"{target} += {self.value(self.random.randint(1, 2))} * 0.001;\n"

    def statement(self) -> str:
        if self.depth < 4 and len(self.steps) < 2 and self.chance(0.5):
            return self.inner_loop()
        if self.depth < 4 and self.chance(0.15 if self.is_regular else 0.5):
            text = f"if ({self.test()})" + self.block(self.statement)
            return text + ("else" + self.block(self.update) if self.chance(0.4) else "")
        return self.update()

    def point(self) -> str:
        text = ""
        for _ in range(self.random.randint(0, 2)):
            scalar = self.name("s")
            text += f"{self.pick('double', 'double', 'float')} {scalar} = {self.value(0)};\n"
            self.scalars.append(scalar)
        if self.is_contraction:
            guard = f"if ({self.test()})" if self.chance(0.3) else ""
            text += guard + self.block(self.inner_loop)
        else:
            text += "".join(self.statement() for _ in range(self.random.randint(1, 2)))
        if self.scalars:
            text += f"c[i * n + j] = {' + '.join(self.scalars)};\n"
        return text + ("count += c[i * n + j] > 0;\n" if self.reduces else "")

    def region(self) -> str:
        outer, inner = (("i", "m"), ("j", "n"))[::self.random.choice([1, 1, -1])]
        form = self.pick("collapse", "collapse", "loop", "plain")
        first, end = "0", inner[1]
        if form != "collapse" and self.chance(0.4):
            first, end = self.random.choice([(outer[0], end), ("0", f"MIN({outer[0]}, {end})")])
        return ("#pragma acc parallel loop" + (" collapse(2)" if form == "collapse" else "")
                + (" reduction(+ : count)" if self.reduces else "") + "\n"
                + self.loop(outer[0], self.pick("0", "0", "1"), outer[1]) + "\n"
                + ("#pragma acc loop\n" if form == "loop" else "")
                + self.loop(inner[0], first, end) + self.block(self.point))

    def function(self, name: str) -> str:
        return (f"static void {name}(int m, int n, int p, double* a, double* b, double* c) {{\n"
                "if (p == 0 || (long)m * n * p > 4000000) return;\nlong count = 0;\n"
                + self.region() + "#pragma acc serial\nif (m * n > 0) c[0] += count;\n}\n")


def main() -> None:
    seed, count = map(int, sys.argv[1:])
    names = [f"nest{number}" for number in range(seed, seed + count)]
    print(HEAD)
    for name in names:
        print(Nest(random.Random(name)).function(name))
    entries = "".join(f'{{"{name}", {name}}},\n' for name in names)
    print(f"const Nest kNests[] = {{\n{entries}{{NULL, NULL}}}};")


if __name__ == "__main__":
    main()
