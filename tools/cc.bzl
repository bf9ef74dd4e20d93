"""C++ rules with the project's warnings and optimisation levels."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

# In hetc's own workspace, .bazelrc sets what hetc's code depends on. Another workspace has flags of
# its own, and is not to be stopped by a warning.
_WORKSPACE_COPTS = ["-std=c++20", "-fPIC", "-DNDEBUG"] if Label("//:BUILD.bazel").workspace_name else ["-Werror"]

WARNINGS = ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Wno-missing-field-initializers"] + _WORKSPACE_COPTS

NEEDS_CLANG = "hetc needs Clang 22 as Bazel's C++ toolchain: add `common --repo_env=CC=clang-22` to .bazelrc"

# The compiler spends its time inside LLVM's libraries, so its own code gains nothing from -O2 and
# builds much faster without.
_COMPILER_COPTS = WARNINGS + ["-O1", "-fno-exceptions"] + select(
    {Label("//tools:clang"): []},
    no_match_error = NEEDS_CLANG,
)

def _if_sanitized(values):
    return select({Label("//tools:sanitized_compiler"): values, "//conditions:default": []})

_SANITIZER_COPTS = _if_sanitized([
    "-fsanitize=address,undefined,fuzzer-no-link",
    "-fno-sanitize=vptr",
    "-fno-sanitize-recover=all",
])

def compiler_library(name, copts = [], deps = [], **kwargs):
    # Libraries leave symbols for their users to define, which only a static link allows.
    cc_library(
        name = name,
        copts = _COMPILER_COPTS + _SANITIZER_COPTS + copts,
        linkstatic = True,
        deps = deps + _if_sanitized([Label("//tools:sanitizers")]),
        **kwargs
    )

def compiler_binary(name, copts = [], **kwargs):
    cc_binary(name = name, copts = _COMPILER_COPTS + copts, **kwargs)

def unit_test(name, deps = [], copts = [], size = "small", **kwargs):
    cc_test(
        name = name,
        size = size,
        copts = WARNINGS + ["-O0"] + copts,
        deps = deps + [Label("//third_party:googletest")],
        **kwargs
    )
