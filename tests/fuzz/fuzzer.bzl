"""A libFuzzer target."""

load("//tools:cc.bzl", "compiler_binary", "compiler_library")

def fuzzer(name, deps):
    """Every build compiles NAME.cc. Only linking it needs the sanitizers' libraries.

    Args:
      name: of the executable.
      deps: its libraries.
    """
    compiler_library(name = name + ".code", srcs = [name + ".cc"], deps = deps, alwayslink = True)
    compiler_binary(
        name = name,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual", "no-cache"],
        deps = [name + ".code"],
    )
