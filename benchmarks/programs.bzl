"""Builds the programs of programs/, and checks their answers."""

load("//plugins:built_in.bzl", "needs_plugins")
load("//tests:program.bzl", "OFFLOAD_FLAGS")
load(":one_command.bzl", "one_command")
load(":suite.bzl", "TOLERANCES")

_LANGUAGES = {
    "c": struct(name = "c", srcs = [], plain = "clang", linkopts = ["-lm"]),
    "cpp": struct(name = "cpp", srcs = [], plain = "clang", linkopts = ["-lstdc++", "-lm"]),
    "f90": struct(name = "fortran", srcs = ["programs/timing.f90"], plain = "flang", linkopts = []),
}

# The programs of the GPU kit, with their sources.
BENCHMARKS = {
    "%s_%s" % (kernel, language.name): "%s.%s" % (kernel, suffix)
    for kernel in ["jacobi", "nbody", "spmv"]
    for suffix, language in _LANGUAGES.items()
}

def benchmark(name, source, **kwargs):
    """An executable from a source in programs/.

    Args:
      name: the executable's name.
      source: the file's name.
      **kwargs: passed to `one_command`.
    """
    language = _LANGUAGES[source.split(".")[1]]
    one_command(
        name = name,
        srcs = language.srcs + ["programs/" + source],
        hdrs = ["programs/timing.h"],
        linkopts = language.linkopts,
        **kwargs
    )

def built_name(source, kind):
    """The name of the executable that `answer_tests` makes of a source."""
    stem, suffix = source.split(".")
    return "%s_%s_%s" % (stem, _LANGUAGES[suffix].name, kind)

def answer_tests(name, kinds, number_bytes, arguments):
    """Makes, for each kind, a test that multicore and emu give the answer of a plain build.

    Args:
      name: a source in programs/.
      kinds: the offload kinds to build it as.
      number_bytes: the size of the numbers that it computes with.
      arguments: its size and steps.
    """
    language = _LANGUAGES[name.split(".")[1]]
    plain = built_name(name, "plain")
    benchmark(plain, name, compiler = "//third_party:%s_tool" % language.plain)
    for kind in kinds:
        built = built_name(name, kind)

        # The GPU kit has the builds with directives.
        archs = OFFLOAD_FLAGS + ["-v"] if kind == "openacc" else ["--offload-arch=cpu,emu"]
        benchmark(built, name, copts = ["-f" + kind, "-O3"] + archs, target_compatible_with = needs_plugins(kind, "emu"))
        native.sh_test(
            name = built + "_test",
            size = "small",
            srcs = ["answer_test.sh"],
            args = ["$(rootpath %s)" % each for each in [plain, built]] +
                   [TOLERANCES[number_bytes], arguments],
            data = [plain, built, "agree.awk"],
        )
