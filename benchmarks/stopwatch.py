"""Runs built benchmarks, checks their answers, and finds the fastest of several builds."""

import dataclasses
import json
import os
import subprocess
import time
from collections.abc import Callable

from compilers import CORES, Build, Executables, cpu_field, digest

# Each run times its steps twice and reports the shorter time, so the first serves as a warm-up.
REPEATS = 2
# A build that has used this many seconds on one input takes no more turns.
SECONDS_FOR_A_BUILD = 1.0
# A peer whose time is over this multiple of the fastest peer's takes no more turns.
SLOW = 1.25
LONGEST_RUN = 120.0

ENVIRONMENT = {
    **os.environ,
    # OpenBLAS takes processors that are newer than itself for the oldest that it knows.
    **({"OPENBLAS_CORETYPE": "SkylakeX"} if "avx512vl" in cpu_field("flags") else {}),
    "ACC_DEVICE_TYPE": "multicore",
    "ACC_NUM_CORES": str(CORES),
    "OMP_NUM_THREADS": str(CORES),
    "OPENBLAS_NUM_THREADS": str(CORES),
}


class Failure(Exception):
    """A build that did not compile, did not run, or gave a wrong answer."""


@dataclasses.dataclass(frozen=True)
class Timing:
    """What one run reported, and how long its whole process took."""

    label: str
    seconds: float
    checksum: float
    gflops: float
    gbytes: float
    process_seconds: float


@dataclasses.dataclass(frozen=True)
class Input:
    """A size and steps, with the answer that they must give, if it is known."""

    arguments: str
    answer: float | None = None
    tolerance: float = 0


def fastest(timings: list[Timing]) -> Timing:
    return min(timings, key=lambda timing: timing.seconds)


class Stopwatch:
    """With `reuse`, peers that have run on an input before are not run again."""

    def __init__(self, executables: Executables, rounds: int, reuse: bool) -> None:
        self.executables = executables
        self.rounds = rounds
        self.reuse = reuse
        self.notes: list[str] = []

    def run(self, build: Build, given: Input, repeats: int = REPEATS,
            limit: float = LONGEST_RUN) -> Timing:
        name = f"{build.source.name} {given.arguments}, built by {build.label},"
        if build in self.executables.errors:
            raise Failure(f"{name} does not compile: {self.executables.errors[build]}")
        command = [str(self.executables.path(build)), *given.arguments.split(), str(repeats)]
        start = time.perf_counter()
        done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True,
                              timeout=limit)
        elapsed = time.perf_counter() - start
        if done.returncode != 0:
            raise Failure(f"{name} ends with status {done.returncode}: {done.stderr.strip()}")
        _, seconds, _, checksum, _, gflops, _, gbytes, _ = done.stdout.split()
        if given.answer and not abs(float(checksum) / given.answer - 1) <= given.tolerance:
            raise Failure(f"{name} gives {checksum}, and a plain build {given.answer:.12e}")
        return Timing(build.label, float(seconds), float(checksum), float(gflops), float(gbytes),
                      elapsed)

    def checked_input(self, plain: Build, arguments: str, tolerance: float) -> Input:
        """The input with the answer of a plain build, which runs only once for each."""
        timing = self._recall("answer", [plain], arguments,
                              lambda: self.run(plain, Input(arguments)))
        return Input(arguments, timing.checksum, tolerance)

    def alone(self, build: Build, given: Input) -> Timing:
        timings: list[Timing] = []
        while self._has_a_turn(timings):
            timings.append(self.run(build, given))
        return fastest(timings)

    def race(self, peers: list[Build], given: Input,
             between_rounds: Callable[[], None] = lambda: None) -> Timing:
        """The best run of the fastest peer."""
        def measure() -> Timing:
            return self._race(peers, given, between_rounds)
        if self.reuse:
            return self._recall("winner", peers, given.arguments, measure)
        return self._remember("winner", peers, given.arguments, measure())

    def against(self, ours: Build, peers: list[Build], given: Input) -> tuple[Timing, Timing]:
        """The best runs of hetc's build and of the fastest peer, which take turns."""
        timings: list[Timing] = []

        def take_turn() -> None:
            if self._has_a_turn(timings):
                timings.append(self.run(ours, given))
        winner = self.race(peers, given, take_turn)
        while self._has_a_turn(timings):
            take_turn()
        return fastest(timings), winner

    def _has_a_turn(self, timings: list[Timing]) -> bool:
        used = sum(timing.seconds * REPEATS for timing in timings)
        return len(timings) < self.rounds and used < SECONDS_FOR_A_BUILD

    def _race(self, peers: list[Build], given: Input, between_rounds: Callable[[], None]) -> Timing:
        runs = self._first_round(peers, given)
        for _ in range(1, self.rounds):
            between_rounds()
            best = min(fastest(timings).seconds for timings in runs.values())
            for peer, timings in runs.items():
                if fastest(timings).seconds <= SLOW * best and self._has_a_turn(timings):
                    timings.append(self.run(peer, given))
        return fastest([timing for timings in runs.values() for timing in timings])

    def _first_round(self, peers: list[Build], given: Input) -> dict[Build, list[Timing]]:
        """The last winner goes first, so that peers which are far behind can be stopped early."""
        last = self._read("winner", peers, given.arguments)
        distinct = {self._content(peer): peer for peer in reversed(peers)}
        order = sorted(reversed(distinct.values()),
                       key=lambda peer: last is None or peer.label != last.label)
        runs: dict[Build, list[Timing]] = {}
        limit = LONGEST_RUN
        for peer in order:
            try:
                runs[peer] = [self.run(peer, given, limit=limit)]
                limit = min(limit, 2 * runs[peer][0].process_seconds + 0.05)
            except subprocess.TimeoutExpired:
                continue
            except Failure as failure:
                self.notes.append(f"Left out: {failure}")
        if not runs:
            raise Failure(f"{peers[0].source.name} has no peer that works")
        return runs

    def _content(self, build: Build) -> str:
        return build.label if build in self.executables.errors else self.executables.content(build)

    def _record(self, what: str, builds: list[Build], arguments: str) -> str:
        key = digest([self._content(build) for build in builds], arguments, REPEATS, CORES)
        return f"{what}/{key}.json"

    def _read(self, what: str, builds: list[Build], arguments: str) -> Timing | None:
        path = self.executables.folder / self._record(what, builds, arguments)
        return Timing(**json.loads(path.read_text())) if path.exists() else None

    def _remember(self, what: str, builds: list[Build], arguments: str, timing: Timing) -> Timing:
        path = self.executables.folder / self._record(what, builds, arguments)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(dataclasses.asdict(timing)))
        return timing

    def _recall(self, what: str, builds: list[Build], arguments: str,
                measure: Callable[[], Timing]) -> Timing:
        return (self._read(what, builds, arguments) or
                self._remember(what, builds, arguments, measure()))
