#!/usr/bin/env python3
"""Compiles Fortran sources so that each module comes before the sources that use it."""

import argparse
import dataclasses
import graphlib
import re
import subprocess
import sys

# These read preprocessed statements with their blanks removed, as fixed form may lack them.
MODULE = re.compile(r"module([\w$]+)$")
SUBMODULE = re.compile(r"submodule\(([\w$]+)(:[\w$]+)?\)([\w$]+)$")
USE = re.compile(r"\d*use(?:,non_intrinsic)?(?:::)?([\w$]+)(?:,|$)")


@dataclasses.dataclass
class Modules:
    defined: set[str]
    used: set[str]


def run(command: list[str]) -> None:
    status = subprocess.call(command)
    if status != 0:
        sys.exit(status)


def scan(compiler: list[str], source: str) -> Modules:
    # A source that fails here is reported when it is compiled.
    text = subprocess.run([*compiler, "-E", "-P", source], capture_output=True, check=False).stdout
    joined = re.sub(r"&\s*\n\s*&?|[ \t\r]", "", text.decode("latin-1").lower())
    modules = Modules(set(), set())
    for statement in re.split(r"[\n;]", joined):
        if match := USE.match(statement):
            modules.used.add(match[1])
        elif match := MODULE.match(statement):
            modules.defined.add(match[1])
        elif match := SUBMODULE.match(statement):
            modules.used.add(match[1] + (match[2] or ""))
            modules.defined.add(f"{match[1]}:{match[3]}")
    return modules


def in_order(compiler: list[str], sources: list[str]) -> list[str]:
    if len(sources) == 1:
        return sources
    modules = {source: scan(compiler, source) for source in sources}
    needs = {
        user: [other for other in sources if other != user and own.used & modules[other].defined]
        for user, own in modules.items()
    }
    try:
        return list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        sys.exit("error: these sources use each other's modules: " + ", ".join(error.args[1][1:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modules", required=True, help="the folder for the modules")
    parser.add_argument("--sources", nargs="+", required=True)
    parser.add_argument("--objects", nargs="+", required=True, help="one for each source")
    parser.add_argument("compiler", nargs="+", help="after --, the compiler and its options")
    arguments = parser.parse_args()
    objects = dict(zip(arguments.sources, arguments.objects, strict=True))
    for source in in_order(arguments.compiler, arguments.sources):
        run([*arguments.compiler, "-J", arguments.modules, "-c", source, "-o", objects[source]])


if __name__ == "__main__":
    main()
