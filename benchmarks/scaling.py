#!/usr/bin/env python3
"""How the time and memory of a compile grow from a file of 100 regions to one of 1,000."""

import argparse
import concurrent.futures
import dataclasses
import itertools
import os
import pathlib
import re
import statistics
import tempfile

from compilers import OPTIMISE


@dataclasses.dataclass(frozen=True)
class Language:
    suffix: str
    function: str
    sentinel: str
    # The regions take these in turn.
    nests: tuple[str, ...]


LANGUAGES = {
    "C": Language(
        ".c", "void f{0}(int n, double x[n][n], double y[n][n]) {{\n{1}}}\n", "#pragma acc", (
            "for (int i = 1; i < n; i++)\n"
            "  for (int j = 0; j < n; j++) x[i][j] += {0}.5 * y[i][j] - y[i - 1][j];\n",
            "for (int i = 0; i < n; i++) y[0][i] = x[1][i] * {0}.25;\n")),
    "Fortran": Language(
        ".f90", "subroutine f{0}(n, x, y)\nreal(8) :: x(n, n), y(n, n)\n{1}end\n", "!$acc", (
            "do i = 2, n\n  do j = 1, n\n"
            "    x(j, i) = x(j, i) + {0}.5d0*y(j, i) - y(j, i - 1)\n  end do\nend do\n",
            "do i = 1, n\n  y(i, 1) = x(i, 2)*{0}.25d0\nend do\n")),
}
# By the directive that each nest has.
KINDS = {"parallel loop": "-fopenacc", "kernels loop": "-fopenacc", "": "-fpolyhedral"}
# Seconds of CPU, and the peak of memory in MiB.
Cost = tuple[float, float]


def source(language: Language, directive: str, regions: int, together: bool) -> str:
    prefix = f"{language.sentinel} {directive}\n" if directive else ""
    nests = [prefix + nest.format(number)
             for number, nest in zip(range(regions), itertools.cycle(language.nests))]
    bodies = ["".join(nests)] if together else nests
    return "".join(language.function.format(number, body) for number, body in enumerate(bodies))


def cost(command: list[str]) -> Cost:
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def side_by_side(small: list[str], large: list[str]) -> tuple[Cost, Cost]:
    """Repeats the small compile while the large one runs, so both meet the same slow spells."""
    with concurrent.futures.ThreadPoolExecutor() as pool:
        of_large = pool.submit(cost, large)
        runs = [cost(small)]
        while not of_large.done():
            runs.append(cost(small))
    times, memories = zip(*runs)
    return (statistics.mean(times), statistics.mean(memories)), of_large.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hetc", default="hetc")
    parser.add_argument("--regions", type=int, default=100, help="in the smaller file")
    parser.add_argument("--only", default="", help="a regular expression for the rows")
    options = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print("| Language | Regions | Functions | Seconds | Ratio | MiB | Ratio |\n" + "|---" * 7 + "|")
    for name, directive, together in itertools.product(LANGUAGES, KINDS, [False, True]):
        kind = f"`{directive}`" if directive else "plain"
        row = f"| {name} | {kind} | {'one for all' if together else 'one each'} |"
        if not re.search(options.only, row):
            continue
        with tempfile.TemporaryDirectory() as folder:
            commands = []
            for regions in options.regions, 10 * options.regions:
                path = pathlib.Path(folder, f"regions{regions}{LANGUAGES[name].suffix}")
                path.write_text(source(LANGUAGES[name], directive, regions, together))
                commands.append([options.hetc, KINDS[directive], "--offload-arch=cpu,emu",
                                 *OPTIMISE, "-c", str(path), "-o", f"{path}.o"])
            (time, memory), (more_time, more_memory) = side_by_side(*commands)
        print(f"{row} {time:.1f} → {more_time:.1f} | {more_time / time:.1f} | "
              f"{memory:.0f} → {more_memory:.0f} | {more_memory / memory:.1f} |", flush=True)


if __name__ == "__main__":
    main()
