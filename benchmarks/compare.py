#!/usr/bin/env python3
"""Times hetc and its peers on this machine's cores, and prints a report. See METHOD.md."""

import argparse
import os
import pathlib
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator

from compilers import CORES, FOLDER, LLVM, Compilers, Executables, cpu_field, version_of
from plot import plot
from sections import KINDS, SIZES, Sections, select_cases
from stopwatch import Failure, Stopwatch

SECTIONS = {
    "programs": Sections.programs,
    "products": Sections.products,
    "triad": Sections.triad,
    "compiling": Sections.compiling,
    "sharing": Sections.sharing,
}


def typed_path(text: str) -> pathlib.Path:
    """Under `bazel run`, a path is relative to the folder in which the command was typed."""
    return pathlib.Path(os.environ.get("BUILD_WORKING_DIRECTORY", ""), text).absolute()


def command(text: str) -> str:
    found = shutil.which(str(typed_path(text)) if "/" in text else text)
    if not found:
        raise argparse.ArgumentTypeError(f"there is no command {text}")
    return found


def parse_options() -> argparse.Namespace:
    cache = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache")
    hetc = os.path.abspath(os.environ.get("HETC") or FOLDER.parent / "bazel-bin/hetc")
    parser = argparse.ArgumentParser(prog="benchmarks", description=__doc__)
    add = parser.add_argument
    add("pattern", nargs="?", default="", help="a regular expression for programs or families")
    add("--kind", choices=KINDS)
    add("--size", choices=SIZES)
    add("--section", choices=SECTIONS, action="append",
        help="may be repeated; by default all, or only programs if those are filtered")
    add("--hetc", type=command, default=hetc, help="by default $HETC, or Bazel's")
    add("--gcc", type=command, default=os.environ.get("PEER_GCC") or shutil.which("gcc-16"),
        help="GCC 16's gcc, with g++ and gfortran beside it; by default $PEER_GCC, or gcc-16")
    add("--rounds", type=int, default=3, help="the most turns that a build takes (3)")
    add("--tuning", action="store_true", help="reuse the peers' times from the last run")
    add("--output", type=typed_path, metavar="FOLDER",
        help="also write benchmarks.md and benchmarks.svg there")
    add("--cache", type=typed_path, metavar="FOLDER", default=cache / "hetc/benchmarks")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds takes a positive number")
    if options.tuning and options.output:
        parser.error("--output needs times from one run, so it does not go with --tuning")
    if options.gcc and "gcc" not in os.path.basename(options.gcc):
        parser.error("--gcc takes a command with gcc in its name")
    try:
        options.cases = select_cases(re.compile(options.pattern),
                                     [options.kind] if options.kind else KINDS,
                                     [options.size] if options.size else SIZES)
    except re.error as error:
        parser.error(f"{options.pattern} is no regular expression: {error}")
    if not options.cases:
        parser.error(f"no program or family matches {options.pattern}")
    return options


def heading(options: argparse.Namespace) -> Iterator[str]:
    peers = [version_of(compiler) for compiler in [LLVM["C"], options.gcc] if compiler]
    yield f"{CORES} threads on {cpu_field('model name')}. The peers are {' and '.join(peers)}."
    if not options.gcc:
        yield "**GCC 16 is missing**, so the speed-ups may be too high. Name it with `--gcc`."
    if options.tuning:
        yield "**Tuning mode**: the peers' times are from an earlier run. Do not report this."


def report(options: argparse.Namespace, sections: Sections) -> Iterator[str]:
    yield from heading(options)
    filtered = options.pattern or options.kind or options.size
    for name in options.section or (["programs"] if filtered else SECTIONS):
        try:
            yield from SECTIONS[name](sections)
        except (Failure, subprocess.SubprocessError) as failure:
            sections.failures.append(str(failure))
    for note in sections.stopwatch.notes + [f"**Failed**: {each}" for each in sections.failures]:
        yield from ["", note]


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    options = parse_options()
    stopwatch = Stopwatch(Executables(options.cache), options.rounds, options.tuning)
    compilers = Compilers(pathlib.Path(options.hetc), options.gcc)
    sections = Sections(compilers, stopwatch, options.cases)
    lines = []
    for line in report(options, sections):
        print(line, flush=True)
        lines.append(line + "\n")
    if options.output:
        options.output.mkdir(parents=True, exist_ok=True)
        (options.output / "benchmarks.md").write_text("".join(lines))
        if sections.points:
            (options.output / "benchmarks.svg").write_text(plot(sections.points))
    return 1 if sections.failures else 0


if __name__ == "__main__":
    sys.exit(main())
