"""The compilers under comparison, their flags, and a cache of the executables that they build."""

import concurrent.futures
import dataclasses
import hashlib
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable

FOLDER = pathlib.Path(__file__).resolve().parent
PROGRAMS = FOLDER / "programs"
CORES = int(os.environ.get("ACC_NUM_CORES") or len(os.sched_getaffinity(0)))
CPU_INFO = pathlib.Path("/proc/cpuinfo").read_text()

LANGUAGES = {".c": "C", ".cpp": "C++", ".f90": "Fortran"}
LLVM = {"C": "clang-22", "C++": "clang++-22", "Fortran": "flang-22"}
GCC = {"C": "gcc", "C++": "g++", "Fortran": "gfortran"}

OPTIMISE = ("-O3", "-march=native")
POLLY = ("-mllvm", "-polly", "-mllvm", "-polly-parallel", "-mllvm", "-polly-vectorizer=stripmine",
         "-lgomp")
WIDE = ("-mprefer-vector-width=512",)
MATH_CALL = re.compile(r"\b(a?sinh?|a?cosh?|a?tanh?|exp|log|pow|erfc?|sqrt)f?\(")


def language_of(source: pathlib.Path) -> str:
    return LANGUAGES[source.suffix.lower()]


def cpu_field(name: str) -> str:
    found = re.search(rf"^{name}\s*: (.*)", CPU_INFO, re.MULTILINE)
    return found[1] if found else ""


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@dataclasses.dataclass(frozen=True)
class Build:
    """One source, compiled one way."""

    label: str
    source: pathlib.Path
    compiler: str
    flags: tuple[str, ...]

    def plus(self, label: str, *flags: str) -> "Build":
        return Build(f"{self.label} {label}", self.source, self.compiler, self.flags + flags)


class Compilers:
    """Says how hetc and the peers build a source. `gcc` is a command whose name has "gcc" in it."""

    def __init__(self, hetc: pathlib.Path, gcc: str | None) -> None:
        self.hetc = hetc
        self.gcc = gcc

    def with_hetc(self, source: pathlib.Path, kind: str) -> Build:
        flags = (f"-f{kind}", "--offload-arch=cpu", *OPTIMISE)
        return Build(f"hetc {kind}", source, str(self.hetc), flags)

    def plain(self, source: pathlib.Path) -> Build:
        return Build("LLVM", source, LLVM[language_of(source)], OPTIMISE)

    def peers(self, source: pathlib.Path, kind: str) -> list[Build]:
        language = language_of(source)
        no_errno = () if language == "Fortran" else ("-fno-math-errno",)
        builds = [self.plain(source)]
        if self.gcc:
            before, _, after = self.gcc.rpartition("gcc")
            builds.append(Build("GCC", source, before + GCC[language] + after, OPTIMISE))
        if kind == "openacc":
            builds = [each.plus("OpenMP", "-fopenmp", *no_errno) for each in builds]
        else:
            builds.append(builds[0].plus("Polly", *POLLY))
        if MATH_CALL.search(source.read_text()):
            builds += [each.plus("libmvec", "-fveclib=libmvec", "-lmvec", *no_errno)
                       for each in builds if each.compiler == LLVM[language]]
        return builds + [each.plus("512", *WIDE) for each in builds]


def version_of(compiler: str) -> str:
    return subprocess.check_output([compiler, "--version"], text=True).splitlines()[0]


class Executables:
    """Builds executables in a folder, again only when their source, flags or compiler change."""

    def __init__(self, folder: pathlib.Path) -> None:
        self.folder = folder
        self.errors: dict[Build, str] = {}

    def path(self, build: Build) -> pathlib.Path:
        return self.folder / build.label.replace(" ", "_") / build.source.name.replace(".", "_")

    def content(self, build: Build) -> str:
        return hashlib.sha256(self.path(build).read_bytes()).hexdigest()

    def make(self, builds: Iterable[Build]) -> None:
        """Those that fail are in `errors` afterwards."""
        with concurrent.futures.ThreadPoolExecutor(CORES) as pool:
            list(pool.map(self._make, dict.fromkeys(builds)))

    def _make(self, build: Build) -> None:
        fortran = language_of(build.source) == "Fortran"
        timing = PROGRAMS / ("timing.f90" if fortran else "timing.h")
        key = digest(_identity(build.compiler), build.flags, build.source.read_bytes(),
                     timing.read_bytes(), cpu_field("model name"), cpu_field("flags"))
        output = self.path(build)
        stamp = output.with_suffix(".key")
        if output.exists() and stamp.exists() and stamp.read_text() == key:
            return
        output.parent.mkdir(parents=True, exist_ok=True)
        stamp.unlink(missing_ok=True)
        sources = [timing, build.source] if fortran else [build.source]
        # With --as-needed, flags that change no code give the same file, which is then timed once.
        words = [build.compiler, "-Wl,--as-needed", *sources, *build.flags, "-lm", "-o", output]
        with tempfile.TemporaryDirectory() as modules:
            done = subprocess.run([str(word) for word in words], cwd=modules, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode == 0:
            stamp.write_text(key)
        else:
            self.errors[build] = done.stdout.strip() or f"status {done.returncode}"


def _identity(compiler: str) -> list[tuple[str, int, int]]:
    """What changes when a compiler, or hetc's runtime library beside it, does."""
    command = pathlib.Path(shutil.which(compiler) or compiler).resolve()
    files = [command]
    for folder in command.parents[:2]:
        files += sorted(folder.glob("lib/hetc/*.a"))
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
