"""The sections of the report. Each measures something and yields its lines of Markdown."""

import concurrent.futures
import dataclasses
import functools
import itertools
import re
import runpy
import statistics
import subprocess
from collections.abc import Iterator

from compile_time import compile_times
from compilers import FOLDER, PROGRAMS, WIDE, Build, Compilers, language_of
from plot import Point
from stopwatch import Failure, Input, Stopwatch

SUITE = runpy.run_path(str(FOLDER / "suite.bzl"))
KINDS: list[str] = SUITE["BOTH"]
SIZES = ["small", "large"]
TOLERANCES = {number_bytes: float(text) for number_bytes, text in SUITE["TOLERANCES"].items()}

PRODUCT_INPUT = "1500 1"
TRIAD_INPUT = "12000017 3"
# Long regions, short ones and tiny ones.
SHARING = [("gemm.c", "large"), ("maxwell2d.c", "small"), ("conjugate_gradient.c", "large"),
           ("oscillators.f90", "large")]
SHARING_SECONDS = 0.25


@dataclasses.dataclass(frozen=True)
class Case:
    family: str
    program: str
    kind: str
    size: str
    arguments: str
    number_bytes: int


def select_cases(pattern: re.Pattern[str], kinds: list[str], sizes: list[str]) -> list[Case]:
    return [
        Case(family, program, kind, size, inputs[SIZES.index(size)], number_bytes)
        for family, programs in SUITE["FAMILIES"].items()
        for program, its_kinds, number_bytes, _, *inputs in programs
        for kind in kinds for size in sizes
        if kind in its_kinds and (pattern.search(program) or pattern.search(family))
    ]


def mean_of_families(points: list[Point]) -> float:
    families = {point.family for point in points}
    return statistics.geometric_mean(
        statistics.geometric_mean(point.speedup for point in points if point.family == family)
        for family in families)


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def _table(title: str, *columns: str) -> list[str]:
    return ["", f"### {title}", "", _row(*columns), "|" + "---|" * len(columns)]


class Sections:
    def __init__(self, compilers: Compilers, stopwatch: Stopwatch, cases: list[Case]) -> None:
        self.compilers = compilers
        self.stopwatch = stopwatch
        self.make = stopwatch.executables.make
        self.cases = cases
        self.kinds = [kind for kind in KINDS if any(case.kind == kind for case in cases)]
        self.points: list[Point] = []
        self.failures: list[str] = []

    def programs(self) -> Iterator[str]:
        self.make(build for case in self.cases for build in self._builds(case))
        gflops, gbytes = self._limits
        yield ""
        yield (f"The limits are {gflops:.0f} GFLOP/s in double precision, twice that for four-byte "
               f"numbers, and {gbytes:.1f} GB/s.")
        for kind in self.kinds:
            yield from _table(f"`-f{kind}`", "Program", "Size", "hetc, ms", "Peer, ms", "Speed-up",
                              "Multiply-add", "Memory", "Fastest peer")
            yield from (self._program(case) for case in self.cases if case.kind == kind)
        yield from self._means()

    def products(self) -> Iterator[str]:
        orders = list(itertools.permutations("ijk"))
        sources = [PROGRAMS / f"product.{suffix}" for suffix in ["c", "cpp", "F90"]]
        ours = [[_in_order(self.compilers.with_hetc(source, "polyhedral"), order)
                 for order in orders] for source in sources]
        plain = [_in_order(self.compilers.plain(source), _unit_stride_order(source.suffix))
                 for source in sources]
        library = self.compilers.plain(FOLDER / "limits/openblas.c").plus("OpenBLAS", "-lopenblas")
        self.make([library, *plain, *itertools.chain(*ours)])
        if library in self.stopwatch.executables.errors:
            yield from ["", "**OpenBLAS is missing**, so there are no matrix products."]
            return
        rates, limit = [], 0.0
        for reference, builds in zip(plain, ours):
            given = self.stopwatch.checked_input(reference, PRODUCT_INPUT, TOLERANCES[8])
            rates.append([self.stopwatch.alone(build, given).gflops for build in builds])
            limit = max(limit, self.stopwatch.race([library], Input(PRODUCT_INPUT)).gflops)
        yield from _table(f"Three plain loops, as a share of OpenBLAS's {limit:.0f} GFLOP/s",
                          "Language", *("".join(order) for order in orders))
        for source, row in zip(sources, rates):
            yield _row(language_of(source), *(f"{gflops / limit:.0%}" for gflops in row))

    def triad(self) -> Iterator[str]:
        plain = self.compilers.plain(PROGRAMS / "triad.c")
        ours = [self.compilers.with_hetc(plain.source, kind) for kind in self.kinds]
        self.make([plain, *ours])
        given = self.stopwatch.checked_input(plain, TRIAD_INPUT, TOLERANCES[8])
        yield from _table("A triad", "Kind", "hetc, GB/s", "The memory limit, GB/s", "Share")
        for kind, build in zip(self.kinds, ours):
            # Measured anew, since it changes with what the memory's other users do.
            limit = self._memory_limit()
            gbytes = self.stopwatch.alone(build, given).gbytes
            yield _row(f"`-f{kind}`", f"{gbytes:.1f}", f"{limit:.1f}", f"{gbytes / limit:.0%}")

    def compiling(self) -> Iterator[str]:
        yield from _table("Compile time with `-fopenacc`", "File", "hetc, ms",
                          "Clang or Flang with `-fopenmp`, ms", "Ratio")
        for file, ours, theirs in compile_times(self.compilers.hetc, self.stopwatch.rounds):
            yield _row(file, f"{1e3 * ours:.0f}", f"{1e3 * theirs:.0f}", f"{ours / theirs:.2f}")

    def sharing(self) -> Iterator[str]:
        cases = [case for case in select_cases(re.compile(""), self.kinds, SIZES)
                 if (case.program, case.size) in SHARING]
        self.make(self._builds(case)[0] for case in cases)
        yield from _table("Two at once on the same cores", "Program", "Kind", "Alone, ms",
                          "The slower of two, ms", "Ratio")
        for case in cases:
            alone, together = self._alone_and_together(case)
            yield _row(f"`{case.program}`", f"`-f{case.kind}`", f"{1e3 * alone:.0f}",
                       f"{1e3 * together:.0f}", f"{together / alone:.2f}")

    @functools.cached_property
    def _limits(self) -> tuple[float, float]:
        arithmetic = self._limit_build("multiply_add.c")
        self.make([arithmetic])
        return self.stopwatch.race([arithmetic], Input("20000000 1")).gflops, self._memory_limit()

    def _memory_limit(self) -> float:
        ordinary = self._limit_build("memory.c")
        triads = [ordinary, ordinary.plus("streaming", "-DSTREAMING")]
        self.make(triads)
        return self.stopwatch.race(triads, Input(TRIAD_INPUT)).gbytes

    def _limit_build(self, name: str) -> Build:
        return self.compilers.plain(FOLDER / "limits" / name).plus("limit", "-fopenmp", *WIDE)

    def _builds(self, case: Case) -> list[Build]:
        source = PROGRAMS / case.program
        return [self.compilers.with_hetc(source, case.kind), self.compilers.plain(source),
                *self.compilers.peers(source, case.kind)]

    def _program(self, case: Case) -> str:
        build, plain, *peers = self._builds(case)
        try:
            given = self.stopwatch.checked_input(plain, case.arguments,
                                                 TOLERANCES[case.number_bytes])
            ours, theirs = self.stopwatch.against(build, peers, given)
        except (Failure, subprocess.TimeoutExpired) as failure:
            self.failures.append(str(failure))
            return _row(f"`{case.program}`", case.size, "**failed**", *[""] * 5)
        speedup = theirs.seconds / ours.seconds
        self.points.append(Point(case.family, case.program, case.kind, case.size, speedup))
        gflops, gbytes = self._limits
        return _row(f"`{case.program}`".ljust(22), case.size, f"{1e3 * ours.seconds:6.1f}",
                    f"{1e3 * theirs.seconds:6.1f}", f"{speedup:5.2f}",
                    f"{ours.gflops / (gflops * 8 / case.number_bytes):4.0%}",
                    f"{ours.gbytes / gbytes:4.0%}", theirs.label)

    def _means(self) -> Iterator[str]:
        def row(name: str, points: list[Point]) -> str:
            kinds = [[point for point in points if point.kind == kind] for kind in self.kinds]
            return _row(name, *(f"{mean_of_families(each):.2f}" if each else "" for each in kinds))
        yield from _table("Geometric means of the speed-ups", "Family",
                          *(f"`-f{kind}`" for kind in self.kinds))
        for family in dict.fromkeys(case.family for case in self.cases):
            yield row(family, [point for point in self.points if point.family == family])
        yield row("**All, with families weighed equally**", self.points)
        lowest = {point.kind: f"{point.speedup:.2f} (`{point.program}`, {point.size})"
                  for point in sorted(self.points, key=lambda point: -point.speedup)}
        yield _row("The lowest speed-up", *(lowest.get(kind, "") for kind in self.kinds))

    def _alone_and_together(self, case: Case) -> tuple[float, float]:
        """Medians of runs that last for many time slices."""
        build = self._builds(case)[0]
        size, steps = case.arguments.split()
        scale = SHARING_SECONDS / self.stopwatch.run(build, Input(case.arguments)).seconds
        given = Input(f"{size} {max(1, round(int(steps) * scale))}")

        def slowest_of(copies: int) -> float:
            with concurrent.futures.ThreadPoolExecutor(copies) as pool:
                runs = [pool.submit(self.stopwatch.run, build, given, 1) for _ in range(copies)]
            return max(run.result().seconds for run in runs)
        alone, together = zip(*[(slowest_of(1), slowest_of(2))
                                for _ in range(self.stopwatch.rounds)])
        return statistics.median(alone), statistics.median(together)


def _in_order(build: Build, order: tuple[str, ...]) -> Build:
    macros = (f"-D{loop}={index}" for loop, index in zip(["OUTER", "MIDDLE", "INNER"], order))
    return build.plus("".join(order), *macros)


def _unit_stride_order(suffix: str) -> tuple[str, ...]:
    return tuple("jki" if suffix == ".F90" else "ikj")
