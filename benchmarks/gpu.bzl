"""What the GPU kit times: hetc's programs, their CUDA versions, and their inputs. See METHOD.md."""

load("@hetc_cuda//:toolkit.bzl", "CUDA_PATH")
load(":programs.bzl", "built_name")
load(":suite.bzl", "FAMILIES", "TOLERANCES")

# "SIZE STEPS" for the programs of suite.bzl that have directives.
_INPUTS = {
    "banded": "20000003 5",
    "black_scholes": "50000017 2",
    "blur": "8001 5",
    "cholesky": "4001 1",
    "conjugate_gradient": "10007 20",
    "conv_layer": "511 2",
    "deposit": "40000003 2",
    "diffusion3d": "447 5",
    "gemm": "4100 1",
    "gram": "4100 1",
    "heat1d": "100000007 5",
    "histogram": "200000033 5",
    "jacobi": "8001 5",
    "kepler": "30000001 2",
    "knapsack": "50000017 1",
    "least_squares": "10001 5",
    "lennard_jones": "50021 1",
    "maxwell2d": "6001 5",
    "moments": "200000033 5",
    "mttkrp": "400 1",
    "nbody": "131071 1",
    "oscillators": "10007 2000",
    "ring_term": "96 1",
    "shortest_paths": "2003 1",
    "spmv": "3000001 5",
    "standardize": "12001 5",
}

_ON_CUBLAS = ["gemm", "gram", "least_squares", "mttkrp", "ring_term", "sgemm"]

# The programs that have a target of their own: the flags, the bytes of a number, and two inputs.
SINGLE_TARGETS = {
    "launch": (["-fopenacc"], 8, "32 10", "32 100000"),
    "sgemm": (["-fpolyhedral", "-fmanaged-memory"], 4, "45 1", "8192 1"),
    "sum": (["-fopenacc"], 8, "9001 2", "400000009 5"),
    "triad": (["-fopenacc"], 8, "9001 2", "200000033 5"),
}

def _row(program, peer, number_bytes, small, large):
    runner = "tuned_cublas" if peer in _ON_CUBLAS else "tuned"
    return [program, runner, peer, str(number_bytes), TOLERANCES[number_bytes], small, large]

# The lines of targets.txt, which tests/kit/targets.sh reads.
GPU_ROWS = [_row(name, name, *row[1:]) for name, row in SINGLE_TARGETS.items()] + [
    _row(built_name(source, "openacc"), source.split(".")[0], number_bytes, tiny, _INPUTS[source.split(".")[0]])
    for programs in FAMILIES.values()
    for source, kinds, number_bytes, tiny, _, _ in programs
    if "openacc" in kinds
]

def nvcc(name, srcs, arguments, out, **kwargs):
    """Runs nvcc -O3 for sm_90.

    Args:
      name: the rule's name.
      srcs: what nvcc is given.
      arguments: more flags.
      out: the file that it writes.
      **kwargs: passed to `genrule`.
    """
    native.genrule(
        name = name,
        srcs = srcs + ["cuda/peer.cuh", "programs/timing.h", "@hetc_cuda//:version"],
        outs = [out],
        cmd = "'%s/bin/nvcc' -O3 -std=c++17 -arch=sm_90 --extended-lambda %s %s -o $@" %
              (CUDA_PATH, " ".join(["$(location %s)" % each for each in srcs]), arguments),
        **kwargs
    )
