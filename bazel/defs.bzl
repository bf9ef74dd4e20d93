"""The rules for users' offload sources. docs/bazel.md describes them."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load(":library.bzl", "ATTRIBUTES", _hetc_library = "hetc_library")

hetc_library = _hetc_library

# These go to the linking rule, where `args` and `linkopts` can name its inputs.
_FOR_LINK = ["data", "linkopts"]
_FOR_BOTH = ["compatible_with", "exec_properties", "features", "target_compatible_with", "testonly"]

def _program(link, name, kwargs):
    compiling = {key: kwargs.pop(key) for key in ATTRIBUTES if key in kwargs and key not in _FOR_LINK}
    hetc_library(
        name = name + ".objects",
        tags = depset(kwargs.get("tags", []) + ["manual"]).to_list(),
        visibility = ["//visibility:private"],
        **(compiling | {"alwayslink": True} | {key: kwargs[key] for key in _FOR_BOTH if key in kwargs})
    )
    runtime = [Label("//runtime:shared")] if kwargs.get("linkshared") else []
    link(name = name, deps = [name + ".objects"] + runtime, **kwargs)

def hetc_binary(name, **kwargs):
    """A program or shared library, with the attributes of hetc_library and those of cc_binary."""
    _program(cc_binary, name, kwargs)

def hetc_test(name, **kwargs):
    """A test, with the attributes of hetc_library and those of cc_test."""
    _program(cc_test, name, {"testonly": True} | kwargs)
