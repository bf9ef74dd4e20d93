"""Runs the runtime's conformance suite on a plugin's target and back end."""

load("//bazel:defs.bzl", "hetc_test")
load(":built_in.bzl", "needs_plugins")

def hetc_conformance_test(name, arch, size = "small", target_compatible_with = [], deps = [], **kwargs):
    """The suite, with its OpenACC kernels compiled for one arch. It fails if no device runs them.

    Args:
      name: of the test.
      arch: as `--offload-arch` takes it.
      size: of the test.
      target_compatible_with: as for any test.
      deps: other libraries.
      **kwargs: passed to `hetc_test`; `plugins` or `compiler` brings the target.
    """
    hetc_test(
        name = name,
        size = size,
        srcs = [Label("//runtime:testing/openacc_kernels.cpp")],
        copts = ["-fopenacc", "-std=c++20"],
        offload_archs = [arch],
        target_compatible_with = target_compatible_with + needs_plugins("openacc"),
        deps = deps + [Label("//runtime:conformance_suite")],
        **kwargs
    )
