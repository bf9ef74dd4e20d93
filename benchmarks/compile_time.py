"""How long hetc takes to compile with -fopenacc, beside Clang and Flang with -fopenmp."""

import pathlib
import subprocess
import tempfile
import time
from collections.abc import Iterator

from compilers import LLVM, OPTIMISE, PROGRAMS, language_of

WITH_DIRECTIVES = ["jacobi.c", "conjugate_gradient.c", "gemm.c", "conv_layer.cpp", "jacobi.cpp",
                   "jacobi.f90", "cholesky.f90"]

C_FUNCTION = """double smooth{0}(int n, double* x, const double* y) {{
  double total = {0};
  for (int i = 1; i < n; i++) {{
    x[i] += {0}.5 * y[i] - y[i - 1];
    if (x[i] > total) total += x[i] / n;
  }}
  for (int i = 0; i < n; i++) x[i] *= total;
  return total;
}}
"""
FORTRAN_FUNCTION = """real(8) function smooth{0}(n, x, y) result(total)
  real(8) :: x(n), y(n)
  total = {0}
  do i = 2, n
    x(i) = x(i) + {0}.5d0*y(i) - y(i - 1)
    if (x(i) > total) total = total + x(i)/n
  end do
  x = x*total
end function
"""


def _sources(folder: pathlib.Path) -> Iterator[tuple[str, pathlib.Path]]:
    for name in WITH_DIRECTIVES:
        yield f"`{name}`", PROGRAMS / name
    for description, functions in [("ten lines", 1), ("1,000 lines", 100)]:
        for suffix, text in [(".c", C_FUNCTION), (".cpp", C_FUNCTION), (".f90", FORTRAN_FUNCTION)]:
            source = folder / f"plain{functions}{suffix}"
            source.write_text("\n".join(text.format(index) for index in range(functions)))
            yield f"{description} of {language_of(source)} with no directives", source


def _seconds(command: list[str], folder: pathlib.Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True)
    return time.perf_counter() - start


def compile_times(hetc: pathlib.Path, rounds: int) -> Iterator[tuple[str, float, float]]:
    """For each file: what it is, hetc's seconds and the peer's."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        _seconds([LLVM["Fortran"], "-fsyntax-only", str(PROGRAMS / "timing.f90")], folder)
        for description, source in _sources(folder):
            shared = [*OPTIMISE, "-c", str(source)]
            ours = [str(hetc), "-fopenacc", "--offload-arch=cpu", *shared]
            theirs = [LLVM[language_of(source)], "-fopenmp", *shared]
            times = [(_seconds(ours, folder), _seconds(theirs, folder)) for _ in range(rounds)]
            yield description, min(pair[0] for pair in times), min(pair[1] for pair in times)
