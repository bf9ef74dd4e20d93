#!/usr/bin/env python3
"""Prints random programs as one source file, which compare.c runs."""

import argparse
import random

from c_printer import CPrinter, CppPrinter
from fortran_printer import FortranPrinter
from loop_nests import LoopNests
from model import Program, arguments, statements
from openacc import Regions
from printer import Printer
from scope import Draft
from trials import trials

PRINTERS: dict[str, Printer] = {"c": CPrinter(), "cpp": CppPrinter(), "fortran": FortranPrinter()}
# The flag that each kind of program is for, without its -f.
KINDS = {"polyhedral": LoopNests, "openacc": Regions}
# Larger programs cost much more to compile, and find little more.
MOST_STATEMENTS = 22


def generate(language: str, kind: str, seed: int) -> Program:
    source = random.Random(f"{language} {kind} {seed}")
    while True:
        draft = Draft(source, language, is_openacc=kind == "openacc")
        body = KINDS[kind](draft).program()
        if arguments(body) and len(list(statements(body))) <= MOST_STATEMENTS:
            return Program(seed, body, tuple(draft.results), trials(draft, body))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=PRINTERS)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("first", type=int, help="the first program's seed")
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    programs = [generate(options.language, options.kind, options.first + number)
                for number in range(options.count)]
    print(PRINTERS[options.language].file(programs)[0], end="")


if __name__ == "__main__":
    main()
