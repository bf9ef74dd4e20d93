#!/usr/bin/env python3
"""Compares batches of random programs with their plain builds, and shrinks those that fail."""

import argparse
import collections
import os
import random
import re
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from batch import ARCHS, OUT_OF_TIME, Failure, Run, Setting, Workshop, script
from generate import KINDS, PRINTERS, generate
from model import Program
from shrink import shrink

# Batch B has the seeds from B * SEEDS_PER_BATCH on.
SEEDS_PER_BATCH = 100
# The programs that are counted, by their remarks and traces.
COUNTED = {
    "transformed": "^launch on", **{f"on {device}": f"^launch on {device}" for device in ARCHS},
    "in lockstep": "in lockstep", "packed": "packed", "jammed": "jammed", "fused": "fused",
    "in shared memory": "shared memory", "chained": "^chain on",
}


def choose(batch: int, options: argparse.Namespace) -> tuple[str, Setting]:
    """The batch's kind and setting. An option narrows one choice, and leaves the others."""
    source = random.Random(batch)
    pick = source.choice
    language, kind = pick(list(PRINTERS)), pick(list(KINDS))
    flags = [pick(["-O0", "-O1", "-O2", "-O2", "-O2", "-O3"]),
             pick(["", "-march=x86-64-v3", "-march=native"]), pick(["", "", "", "-g"])]
    tiles = pick(["", "", "-fpolyhedral-tile-sizes=3,5", "-fpolyhedral-block-sizes=2,32"])
    runs = [Run("multicore", pick([2, 3, 4])), Run("multicore", pick([1, 5, 7])),
            Run("emu", pick([1, 3]), checks=pick([False, True])), Run("opencl", 2)]
    kind = options.kind or kind
    flags += [f"-f{kind}", tiles if kind == "polyhedral" else pick(["", "", "-fpolyhedral"])]
    return kind, Setting(options.language or language, tuple(filter(None, flags)),
                         tuple(run for run in runs if run.device in options.devices))


class Campaign:
    def __init__(self, options: argparse.Namespace, workshop: Workshop) -> None:
        self.options, self.workshop = options, workshop
        self.counts = collections.Counter[str]()

    def test(self, setting: Setting, programs: list[Program]) -> None:
        outcome = self.workshop.test(setting, programs)
        self.counts["programs"] += len(programs)
        for name, pattern in COUNTED.items():
            self.counts[name] += len({seed for seed, remark in outcome.remarks
                                      if re.search(pattern, remark)})
        for program in programs:
            failures = [one for one in outcome.failures if one.seed == program.seed]
            self.counts["failed"] += bool(failures)
            if failures:
                self.report(setting, program, failures)

    def report(self, setting: Setting, program: Program, failures: list[Failure]) -> None:
        failure = failures[0]
        devices = dict.fromkeys(one.run.device if one.run else "the build" for one in failures)
        print(f"p{program.seed} FAILED in {', '.join(devices)}: {failure.message}", flush=True)
        if failure.run:
            setting = replace(setting, runs=(failure.run,))
        self.save(setting, program, failure)
        if failure.message.endswith(OUT_OF_TIME):
            return  # each attempt would take that long

        def fails(candidate: Program) -> bool:
            links = bool(failure.run) or failure.is_of_link
            for found in self.workshop.test(setting, [candidate], links).failures:
                if found.symptom == failure.symptom:
                    self.save(setting, candidate, found)
                    return True
            return False

        # Later trials never ran, or do not matter.
        for count, trial in enumerate(program.trials, 1):
            if "n={} m={} p={} t={} placement={}:".format(*trial.sizes,
                                                          trial.placement) in failure.message:
                program = replace(program, trials=program.trials[:count])
        shrink(program, fails, self.options.attempts)

    def save(self, setting: Setting, program: Program, failure: Failure) -> None:
        printer = PRINTERS[setting.language]
        self.options.found.mkdir(parents=True, exist_ok=True)
        source = self.options.found.resolve() / f"p{program.seed}{printer.suffix}"
        source.write_text(printer.file([program])[0])
        source.with_suffix(".sh").write_text(script(self.workshop.hetc, setting, source, failure))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first batch's number")
    parser.add_argument("batches", type=int)
    parser.add_argument("--hetc", default="hetc")
    parser.add_argument("--size", type=int, default=20, choices=range(1, SEEDS_PER_BATCH + 1),
                        metavar="N", help="programs in a batch")
    parser.add_argument("--only", type=int, metavar="SEED", help="one program of the batch")
    parser.add_argument("--language", choices=PRINTERS)
    parser.add_argument("--kind", choices=KINDS)
    parser.add_argument("--devices", nargs="+", choices=ARCHS, default=list(ARCHS))
    parser.add_argument("--attempts", type=int, default=100, help="to shrink each failure")
    parser.add_argument("--seconds", type=int, default=60, help="of CPU, for one program's steps")
    parser.add_argument("--found", type=Path, default=Path("found"), help="a folder for failures")
    options = parser.parse_args()
    if not shutil.which(options.hetc):
        parser.error(f"there is no program '{options.hetc}'")
    return options


def main() -> int:
    options = parse_options()
    hetc = os.path.abspath(shutil.which(options.hetc) or "")
    with tempfile.TemporaryDirectory() as folder:
        campaign = Campaign(options, Workshop(hetc, Path(folder), options.seconds))
        for batch in range(options.first, options.first + options.batches):
            kind, setting = choose(batch, options)
            print(f"batch {batch}: {setting.language} {' '.join(setting.flags)}", flush=True)
            seeds = range(batch * SEEDS_PER_BATCH, batch * SEEDS_PER_BATCH + options.size)
            campaign.test(setting, [generate(setting.language, kind, seed)
                                    for seed in ([options.only] if options.only else seeds)])
    print(", ".join(f"{count} {name}" for name, count in campaign.counts.items()))
    print("CPU seconds:", ", ".join(f"{seconds:.0f} {name}"
                                    for name, seconds in campaign.workshop.spent.items()))
    return campaign.counts["failed"] > 0


if __name__ == "__main__":
    sys.exit(main())
