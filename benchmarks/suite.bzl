"""The table of the benchmarks. The harness reads it as Python, so it holds plain data only."""

BOTH = ["openacc", "polyhedral"]
DIRECTIVES = ["openacc"]
PLAIN = ["polyhedral"]

# For each family, its programs: the source in programs/, the kinds that it is built as, the bytes
# of the numbers that it computes with, and "SIZE STEPS" for the tests, small and large.
FAMILIES = {
    "stencil": [
        ("heat1d.f90", BOTH, 8, "1201 7", "20011 5000", "6000011 12"),
        ("maxwell2d.c", BOTH, 8, "53 5", "151 2000", "1801 12"),
        ("jacobi.c", BOTH, 8, "75 2", "201 800", "2501 6"),
        ("diffusion3d.cpp", BOTH, 8, "19 3", "37 1000", "187 6"),
    ],
    "dense": [
        ("gemm.c", BOTH, 8, "45 1", "150 150", "1000 1"),
        ("least_squares.f90", BOTH, 8, "101 2", "250 1200", "3100 3"),
    ],
    "triangular": [
        ("cholesky.f90", BOTH, 8, "43 1", "210 100", "1700 1"),
        ("gram.cpp", BOTH, 8, "37 1", "170 120", "1100 1"),
    ],
    "contraction": [
        ("ring_term.f90", BOTH, 8, "9 1", "21 80", "50 1"),
        ("mttkrp.c", BOTH, 8, "13 1", "41 200", "230 1"),
    ],
    "convolution": [
        ("conv_layer.cpp", BOTH, 4, "11 1", "54 80", "250 1"),
        ("blur.c", BOTH, 8, "45 1", "170 800", "2300 4"),
    ],
    "particles": [
        ("nbody.c", BOTH, 4, "101 2", "601 200", "10007 1"),
        ("nbody.cpp", BOTH, 4, "101 2", "601 200", "10007 1"),
        ("lennard_jones.f90", BOTH, 8, "101 1", "500 150", "6001 1"),
    ],
    "transcendental": [
        ("black_scholes.cpp", BOTH, 8, "9001 1", "10007 300", "4000037 1"),
        ("kepler.f90", BOTH, 8, "9001 1", "10007 200", "2000003 1"),
    ],
    "reduction": [
        ("moments.c", BOTH, 8, "9001 2", "50021 3000", "14000029 6"),
        ("standardize.cpp", BOTH, 8, "75 1", "170 3000", "3700 5"),
    ],
    "histogram": [
        ("histogram.c", DIRECTIVES, 8, "1001 2", "50021 2000", "14000029 5"),
        ("deposit.f90", DIRECTIVES, 8, "1001 2", "20011 60", "4000037 1"),
        ("uneven_bins.f90", PLAIN, 8, "1001 1", "20011 300", "5000011 1"),
    ],
    "sparse": [
        ("spmv.cpp", DIRECTIVES, 8, "1001 2", "2003 2000", "300001 6"),
        ("banded.f90", BOTH, 8, "1201 1", "8009 5000", "1000003 7"),
    ],
    "dynamic programming": [
        ("shortest_paths.c", BOTH, 4, "37 1", "230 30", "1000 1"),
        ("knapsack.cpp", BOTH, 4, "9001 1", "50021 80", "5000011 1"),
        ("alignment.cpp", PLAIN, 4, "101 1", "350 200", "4700 2"),
    ],
    "tiny regions": [
        ("conjugate_gradient.c", BOTH, 8, "101 1", "301 1000", "10007 120"),
        ("oscillators.f90", BOTH, 8, "1201 9", "301 60000", "10007 6000"),
    ],
}

# How far, relatively, a checksum may be from that of a plain build, by the bytes of a number.
TOLERANCES = {4: "1e-4", 8: "1e-9"}
