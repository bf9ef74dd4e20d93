"""The OpenACC test programs. To add one, add a row: it is tested on each device and joins the GPU kit."""

load("//tests:program.bzl", "program_tests")

_DEBUG = ["-O0", "-g"]

def _routines(suffix):
    return {
        "srcs": ["routines_linked." + suffix, "routines." + suffix],
        "archived_srcs": ["routines_archived." + suffix],
    }

def _managed(suffix, flag = "-fmanaged-memory"):
    return {"managed": {"srcs": ["managed." + suffix], "copts": ["-O2", flag]}}

def _sources(files):
    return {file.split(".")[0]: {"srcs": [file]} for file in files}

def _in_package(package, files):
    return ["//tests/openacc/%s:%s" % (package, file) for file in files]

_C_AND_CPP = _sources([
    "async.c",
    "atomic.c",
    "callbacks.c",
    "compute.c",
    "data.c",
    "data_routines.c",
    "declare.c",
    "devices.c",
    "levels.c",
    "loops.c",
    "pointers.c",
    "reductions.c",
]) | {
    "auto_loops": {"srcs": ["auto_loops.c"], "cases": "//tests/openacc/c:auto_loops.cases"},
    "errors": {"srcs": ["errors.c"], "cases": "//tests/openacc/c:errors.cases"},
    "routines": _routines("c"),
}

# So that each is tested both ways, the C++ builds of these are not optimised.
_DEBUG_AS_CPP = ["atomic", "auto_loops", "errors", "levels", "pointers", "routines"]

def _as_cpp(name, program):
    return program | {
        "srcs": _in_package("c", program["srcs"]),
        "archived_srcs": _in_package("c", program.get("archived_srcs", [])),
        "copts": ["-x", "c++"] + (_DEBUG if name in _DEBUG_AS_CPP else ["-O2"]),
    }

PROGRAMS = {
    "c": _C_AND_CPP | _sources([
        "converted_in_place.c",
        "habits.c",
        "host_data_after_enter.c",
        "language.c",
        "mapping.c",
        "masked_subscripts.c",
        "private_not_reduction.c",
        "read_scalars.c",
        "reduction_types.c",
        "repeated_loops.c",
        "skipped_barriers.c",
        "strided_updates.c",
        "three_level_reduction.c",
        "versions_with_barriers.c",
    ]) | _managed("c") | {
        "strided_updates_with_lto": {"srcs": ["strided_updates.c"], "copts": ["-O2", "-flto=thin"]},
    },
    "cpp": {name: _as_cpp(name, program) for name, program in _C_AND_CPP.items()} | _sources([
        "captures_and_containers.cpp",
        "classes.cpp",
        "collapse_functor.cpp",
        "reduction_into_reference.cpp",
        "templates.cpp",
    ]) | {"long_function": {"srcs": ["long_function.cpp"], "copts": ["-O2", "-g"]}} | _managed("cpp", "-gpu=managed"),
    "fortran": _sources([
        "arguments_of_calls.f90",
        "async.f90",
        "atomic.f90",
        "attach_routines.f90",
        "compute.F90",
        "control_flow.f90",
        "data.f90",
        "declare.f90",
        "derived_types.f90",
        "device_resident_allocatable.f90",
        "habits.f90",
        "language.f90",
        "levels.f90",
        "library.f90",
        "loops.f90",
        "parts.f90",
        "private_automatic_array.f90",
        "read_scalars.f90",
        "reduction_types.f90",
        "reductions.f90",
        "shadowed_names.f90",
        "strided_updates.f90",
    ]) | {
        "auto_loops": {"srcs": ["auto_loops.F90"], "cases": "auto_loops.cases"},
        "derived_types_debug": {"srcs": ["derived_types.f90"], "copts": _DEBUG},
        "errors": {"srcs": ["errors.f90"], "cases": "errors.cases"},
        "fixed_form": {"srcs": ["check.f90", "fixed_form.f"]},
        "levels_debug": {"srcs": ["levels.f90"], "copts": _DEBUG},
        "routines": _routines("f90"),
    } | _managed("f90"),
}

# These show that the device has a copy of its own.
_READ_STALE_DATA = ["compute", "data", "declare", "devices"]

# Those that depend on the width of a warp, or use most of a back end.
_WIDE = {
    "c": ["async", "atomic", "data", "levels", "loops", "mapping", "reductions", "three_level_reduction"],
    "fortran": ["levels", "reductions"],
}

def openacc_tests(name, hdrs):
    """Declares the programs and tests of one language.

    Args:
      name: the language, a key of PROGRAMS.
      hdrs: the files that its programs include.
    """
    for program, attributes in PROGRAMS[name].items():
        program_tests(name = program, hdrs = hdrs, reads_stale_data = program in _READ_STALE_DATA, wide = program in _WIDE.get(name, []), **attributes)
