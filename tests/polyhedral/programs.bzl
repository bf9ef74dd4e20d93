"""The test programs for plain loops. Each row is tested on each device and joins the GPU kit."""

load("//tests:program.bzl", "program_tests")

_EXACT = ["-O2", "-ffp-contract=off"]

# compare.c runs the nests of `source` against a second build of it, which is not transformed.
def _compared(source, copts = _EXACT):
    return {
        "srcs": [source],
        "archived_srcs": ["compare.c", source],
        "archived_copts": ["-fno-polyhedral", "-fopenacc", "-DREFERENCE"],
        "copts": copts,
    }

PROGRAMS = {
    "alias_pointer_rewritten": {"srcs": ["alias_pointer_rewritten.cpp"]},
    "arrays": _compared("arrays.F90"),
    "beside_constructs": {"srcs": ["beside_constructs.f90"], "copts": ["-O2", "-fopenacc"]},
    "containers": _compared("containers.cpp"),
    "exclusive_statements": {"srcs": ["exclusive_statements.cpp"]},
    "load_in_empty_loop": {"srcs": ["load_in_empty_loop.f90"]},
    "managed": {
        "srcs": ["managed.f90", "managed.cpp"],
        "copts": _EXACT + ["-fopenacc", "-fmanaged-memory"],
    },
    "narrow_counter_bound": {"srcs": ["narrow_counter_bound.c"], "copts": ["-O0"]},
    "overlap": {"srcs": ["overlap.cpp"]},
    "overlap_unoptimized": {"srcs": ["overlap.cpp"], "copts": ["-O0"]},
    "parity_guard_partial_write": {"srcs": ["parity_guard_partial_write.c"]},
    "schedules": _compared("schedules.c") | {"wide": True},
    "schedules_tiled": _compared("schedules.c", [
        "-O0",
        "-g",
        "-ffp-contract=off",
        "-fpolyhedral-tile-sizes=3,5",
        "-fpolyhedral-block-sizes=2,32",
    ]),
    "shapes": _compared("shapes.c"),
    "transfers": {"srcs": ["transfers.c"], "copts": _EXACT + ["-fopenacc"]},
}

def polyhedral_tests(name):
    """Declares the programs and their tests.

    Args:
      name: unused.
    """
    for program, attributes in PROGRAMS.items():
        program_tests(name = program, kind = "-fpolyhedral", hdrs = native.glob(["*.h"]), **attributes)
