"""The test programs that are both CUDA and HIP. To add one, add a row."""

load("//plugins:built_in.bzl", "needs_plugins")
load("//tests:program.bzl", "program", "run_test")

def _files(*names):
    return [Label("//tests/cuda:" + name) for name in names]

_HEADERS = _files("gpu.h", "linked.h")

_LINKED = {
    "srcs": _files("linked.cu", "linked_file.cu"),
    "archived_srcs": _files("linked_archived.cu"),
    "copts": ["-O2", "-fgpu-rdc"],
}

_PROGRAMS = {
    "calls": {"srcs": _files("calls.cu"), "copts": ["-O0", "-g"], "cases": _files("calls.cases")[0]},
    "kernels": {"srcs": _files("kernels.cu")},
    "linked": _LINKED,
    "warps": {"srcs": _files("warps.cu")},
}

def emu_test(name, flags, needs, copts = ["-O1"], cases = None, **kwargs):
    """Builds a program for `emu`, and makes the test NAME_emu.

    Args:
      name: the program's name.
      flags: those that choose its language and toolkit.
      needs: its `target_compatible_with`, beside the emu plugin.
      copts: its other flags.
      cases: as for program_tests.
      **kwargs: passed to `program`.
    """
    program(
        name = name,
        hdrs = _HEADERS,
        copts = ["--offload-arch=emu"] + flags + copts,
        target_compatible_with = needs + needs_plugins("emu"),
        **kwargs
    )
    run_test(name, "emu", cases)

def language_tests(name, flags, needs, gpu_flags, gpu_needs):
    """Declares the tests of one language, and the program `linked_for_gpus`.

    Args:
      name: the language, which is also its plugin.
      flags: those that choose it and its toolkit.
      needs: the `target_compatible_with` for that toolkit.
      gpu_flags: those that choose real GPUs.
      gpu_needs: what they need beside.
    """
    needs = needs + needs_plugins(name)
    for test, attributes in _PROGRAMS.items():
        emu_test(name = test, flags = flags, needs = needs, **attributes)
    program(
        name = "linked_for_gpus",
        hdrs = _HEADERS,
        target_compatible_with = needs + gpu_needs,
        **(_LINKED | {"copts": flags + gpu_flags + _LINKED["copts"]})
    )
