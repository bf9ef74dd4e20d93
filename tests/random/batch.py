"""Builds some programs into one executable beside their plain build, and runs it."""

import collections
import os
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from generate import PRINTERS
from model import Program

ARCHS = {"multicore": "cpu", "emu": "emu", "opencl": "spirv64"}
POCL = Path.home() / ".cache/hetc/pocl-7.1"
ENVIRONMENTS = {"opencl": {"LD_LIBRARY_PATH": f"{POCL}/lib",
                           "OCL_ICD_VENDORS": f"{POCL}/etc/OpenCL/vendors",
                           "POCL_WORK_GROUP_SPECIALIZATION": "0"}}
COMPARE = Path(__file__).resolve().with_name("compare.c")
EXACT = ["-ffp-contract=off", "-w"]
PLAIN = ["-O0", *EXACT, "-DPLAIN", "-c"]
OUT_OF_TIME = "it ran out of time"
PLACE = r"p(\d+)\.\w+:(\d+)"
NOISE = r": remark: |^hetc: (launch|upload|download|chain|note)|^\d+ +\S+ +0x|^Stack dump"


@dataclass(frozen=True)
class Run:
    device: str
    cores: int
    checks: bool = False

    def environment(self) -> dict[str, str]:
        return {"ACC_DEVICE_TYPE": self.device, "ACC_NUM_CORES": str(self.cores),
                **ENVIRONMENTS.get(self.device, {}), **({"HETC_CHECK": "1"} if self.checks else {})}


@dataclass(frozen=True)
class Setting:
    language: str
    flags: tuple[str, ...]
    runs: tuple[Run, ...]

    def options(self) -> list[str]:
        archs = ",".join(dict.fromkeys(ARCHS[run.device] for run in self.runs))
        return [*self.flags, *EXACT, "-Qunused-arguments", f"--offload-arch={archs}"]


@dataclass(frozen=True)
class Failure:
    """Without a run, the build failed."""

    seed: int
    run: Run | None
    message: str
    is_of_link: bool = False

    @property
    def symptom(self) -> str:
        """The message without what shrinking changes."""
        if " differs for " in self.message:
            return "differs"
        lines = self.message.splitlines()
        first = [*re.findall(r"error: .*", self.message), lines[0]][0]
        return re.sub(r"'.*?'|0x\w+|\d+", "", first)[:60] + lines[-1]


@dataclass
class Outcome:
    failures: list[Failure] = field(default_factory=list)
    # Seeds, each with a remark of -Minfo or an event of the trace.
    remarks: list[tuple[int, str]] = field(default_factory=list)


class Workshop:
    """A folder to build in. A command may take `seconds` of CPU for each of its programs."""

    def __init__(self, hetc: str, folder: Path, seconds: int) -> None:
        self.hetc, self.folder, self.seconds = hetc, folder, seconds
        self.spent = collections.defaultdict[str, float](float)  # CPU seconds, by device or builds
        self.function_ends: dict[int, int] = {}  # the last line of each program's own function
        subprocess.run([hetc, "-O2", "-c", COMPARE], cwd=folder, check=True)

    def execute(self, command: list[str], environment: dict[str, str],
                programs: int = 1) -> tuple[str, str]:
        """The output, and how the command failed if it did."""
        own = {"TMPDIR": str(self.folder), "POCL_CACHE_DIR": str(self.folder / "pocl"),
               "LLVM_DISABLE_SYMBOLIZATION": "1"}
        seconds = self.seconds * programs
        limits = ["timeout", str(20 * seconds), "prlimit", "--core=0", f"--cpu={seconds}"]
        before = sum(os.times()[2:4])
        done = subprocess.run([*limits, *command], cwd=self.folder, check=False,
                              env={**os.environ, **own, **environment},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
        spent = sum(os.times()[2:4]) - before
        self.spent[environment.get("ACC_DEVICE_TYPE", "builds")] += spent
        if done.returncode == 0:
            return done.stdout, ""
        # hetc reports a job that the limit has killed as a crash.
        is_late = done.returncode == 124 or spent > 0.9 * seconds
        return done.stdout, OUT_OF_TIME if is_late else f"status {done.returncode}"

    def compile(self, setting: Setting, program: Program, outcome: Outcome) -> bool:
        """A file of its own tells which program the compiler fails on, and costs little."""
        printer, seed = PRINTERS[setting.language], program.seed
        source = self.folder / f"p{seed}{printer.suffix}"
        text, self.function_ends[seed] = printer.file([program])
        source.write_text(text)
        names = [f"-Dlist_trials=list{seed}", f"-Dprograms=programs{seed}"]
        output, ending = self.execute(
            [self.hetc, *setting.options(), *names, "-Minfo", "-c", source.name], {})
        if ending:
            outcome.failures.append(Failure(seed, None, summary(output, ending)))
        outcome.remarks += self.notes(PLACE + ": remark: (.*)", output)
        return not ending

    def notes(self, pattern: str, output: str) -> set[tuple[int, str]]:
        """The seed and text of each match that is about a program, and not its runner."""
        return {(int(seed), text) for seed, line, text in set(re.findall(pattern, output))
                if int(line) <= self.function_ends[int(seed)]}

    def link_and_run(self, setting: Setting, programs: list[Program], outcome: Outcome) -> None:
        printer, seeds = PRINTERS[setting.language], [program.seed for program in programs]
        (self.folder / f"plain{printer.suffix}").write_text(printer.file(programs)[0])
        calls = "".join(f"void list{seed}(void); list{seed}();\n" for seed in seeds)
        (self.folder / "list.c").write_text(f"void list_trials(void) {{\n{calls}}}\n")
        objects = ["list.o", "plain.o", "compare.o", *(f"p{seed}.o" for seed in seeds)]
        for command in ([*PLAIN, f"plain{printer.suffix}", "list.c"],
                        [*setting.options(), *objects, "-lm", "-o", "programs"]):
            output, ending = self.execute([self.hetc, *command], {}, len(seeds))
            if ending and len(seeds) > 1:
                self.link_and_run(setting, programs[:len(seeds) // 2], outcome)
                self.link_and_run(setting, programs[len(seeds) // 2:], outcome)
                return
            if ending:
                outcome.failures.append(Failure(seeds[0], None, summary(output, ending), True))
                return
        for index, run in enumerate(setting.runs):
            # A trace changes when launches are awaited, so only a device's first run has one.
            is_first = all(other.device != run.device for other in setting.runs[:index])
            self.run(run, seeds, {"HETC_TRACE": "1"} if is_first else {}, outcome)

    def run(self, run: Run, waiting: list[int], trace: dict[str, str], outcome: Outcome) -> None:
        """Starts again after a program that ends the process."""
        while waiting:
            output, ending = self.execute(["./programs", *(f"p{seed}" for seed in waiting)],
                                          run.environment() | trace, len(waiting))
            for event in "launch", "chain":
                found = self.notes(rf"hetc: {event} {run.device}.*?\b{PLACE}()", output)
                outcome.remarks += [(seed, f"{event} on {run.device}") for seed, _ in found]
            differences = re.findall(r"(p(\d+) differs for .*)", output)
            outcome.failures += [Failure(int(seed), run, line) for line, seed in differences]
            if output.endswith("all have run\n") and (differences or not ending):
                return
            last = int([waiting[0], *re.findall(r"p(\d+) starts", output)][-1])
            said = output.rpartition(" starts\n")[2]
            outcome.failures.append(Failure(last, run, summary(said, ending)))
            waiting = waiting[waiting.index(last) + 1:]

    def test(self, setting: Setting, programs: list[Program], links: bool = True) -> Outcome:
        outcome = Outcome()
        compiled = [program for program in programs if self.compile(setting, program, outcome)]
        if compiled and links:
            self.link_and_run(setting, compiled, outcome)
        for path in [*self.folder.glob("p[0-9]*"), *self.folder.glob("*.mod")]:
            path.unlink()
        return outcome


def summary(output: str, ending: str) -> str:
    lines = [line for line in output.splitlines() if not re.search(NOISE, line)]
    return "\n".join([*lines[:8], ending])


def script(hetc: str, setting: Setting, source: Path, failure: Failure) -> str:
    """A shell script that repeats a failure in the current folder."""
    commands = [[hetc, "-O2", "-c", str(COMPARE)], [hetc, *PLAIN, str(source), "-o", "plain.o"],
                [hetc, *setting.options(), "-Minfo", str(source), "plain.o", "compare.o", "-lm"]]
    if failure.run:
        variables = [f"{name}={value}" for name, value in failure.run.environment().items()]
        commands.append(["env", *variables, "./a.out"])
    comments = [f"# {line}" for line in failure.message.splitlines()]
    return "\n".join(["#!/bin/sh -e", *comments, *map(shlex.join, commands), ""])
