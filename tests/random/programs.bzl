"""The fixed sets of random programs: a quick one that is tested, and a large one for the GPU kit."""

load("//tests:program.bzl", "OFFLOAD_FLAGS", "program", "program_tests")

_SUFFIXES = {"c": "c", "cpp": "cpp", "fortran": "F90"}
_KINDS = ["openacc", "polyhedral"]

SETS = ["%s_%s" % (language, kind) for language in _SUFFIXES for kind in _KINDS]

def _generated(name, language, kind, first, count, tags):
    source = "%s.%s" % (name, _SUFFIXES[language])
    native.genrule(
        name = name + "_source",
        srcs = native.glob(["*.py"]),
        outs = [source],
        cmd = "python3 -B $(location generate.py) %s %s %d %d >$@" % (language, kind, first, count),
        tags = tags,
    )
    return {
        "name": name,
        "srcs": [source],
        "archived_srcs": ["compare.c", source],
        "archived_copts": ["-fno-" + kind, "-O0", "-DPLAIN"],
        "linkopts": ["-lm"],
        "tags": tags,
    }

def random_programs(name):
    """Declares LANGUAGE_KIND with its tests, and LANGUAGE_KIND_large, which is built only if named.

    Args:
      name: unused.
    """
    flags = ["-O2", "-ffp-contract=off", "-w"]
    for language in _SUFFIXES:
        for kind in _KINDS:
            quick = "%s_%s" % (language, kind)
            program_tests(kind = "-f" + kind, copts = flags, **_generated(quick, language, kind, 0, 3, []))
            program(
                copts = ["-f" + kind] + OFFLOAD_FLAGS + flags,
                **_generated(quick + "_large", language, kind, 100, 50, ["manual"])
            )
