"""Builds whole programs with hetc, and runs each as a test on every device that needs no GPU."""

load("@hetc_cuda//:toolkit.bzl", "CUDA_PATH", "HAS_NVCC_AND_CUBLAS")
load("@hetc_khronos//:pocl.bzl", "POCL_PATH")
load("@hetc_rocm//:rocm.bzl", "ROCM_PATH")
load("//bazel:defs.bzl", "hetc_binary", "hetc_library")
load("//plugins:built_in.bzl", "if_built_in", "needs_plugins")

# Without a CUDA toolkit or the target, Bazel reports the targets that carry this as SKIPPED.
NEEDS_CUDA = ([] if CUDA_PATH else [Label("//tests:cuda_toolkit")]) + needs_plugins("nvptx")
NEEDS_NVCC_AND_CUBLAS = NEEDS_CUDA if HAS_NVCC_AND_CUBLAS else [Label("//tests:cuda_toolkit")]

NEEDS_ROCM = ([] if ROCM_PATH else [Label("//tests:rocm_device_libraries")]) + needs_plugins("amdgpu")

NEEDS_POCL = ([] if POCL_PATH else [Label("//tests:pocl")]) + needs_plugins("spirv")

# PoCL brings the newer C++ library that it needs. It compiles each kernel once, for all sizes.
POCL_ENVIRONMENT = {
    "LD_LIBRARY_PATH": POCL_PATH + "/lib",
    "OCL_ICD_VENDORS": POCL_PATH + "/etc/OpenCL/vendors",
    "POCL_CPU_MAX_CU_COUNT": "3",
    "POCL_WORK_GROUP_SPECIALIZATION": "0",
} if POCL_PATH else {}

# One build serves the tests and the GPU kit.
OFFLOAD_FLAGS = ["--offload-arch=cpu"] + if_built_in("emu", ["--offload-arch=emu"]) + if_built_in(
    "nvptx",
    ["--offload-arch=sm_90", "--cuda-path=" + CUDA_PATH] if CUDA_PATH else [],
) + if_built_in("amdgpu", ["--offload-arch=gfx90a,gfx1100"] if ROCM_PATH else []) + if_built_in("spirv", ["--offload-arch=spirv64"])

_DEVICE_NEEDS = {"emu": needs_plugins("emu"), "opencl": NEEDS_POCL}

_KIND_FLAGS = ["-fopenacc", "-fpolyhedral"]

def program(name, copts = [], hdrs = [], archived_srcs = [], archived_copts = [], cases = None, deps = [], target_compatible_with = [], **kwargs):
    """A hetc_binary, perhaps with a part in a library.

    Args:
      name: the program's name.
      copts: flags for all sources and for the link.
      hdrs: the files that the sources include.
      archived_srcs: the sources of the library.
      archived_copts: flags for those, after copts.
      cases: its .cases file, for the GPU kit.
      deps: other libraries.
      target_compatible_with: of the program and the library.
      **kwargs: passed to `hetc_binary`.
    """
    shared = {
        # Clang's default, which hetc's own .bazelrc changes.
        "cxxopts": ["-std=gnu++17"],
        "hdrs": hdrs,
        "tags": kwargs.get("tags", []),
        "target_compatible_with": target_compatible_with,
    }
    flags = ["-O0", "-UNDEBUG"] + copts
    if archived_srcs:
        hetc_library(name = name + ".archive", srcs = archived_srcs, copts = ["-Qunused-arguments"] + flags + archived_copts, **shared)
    hetc_binary(
        name = name,
        copts = flags,
        data = [cases] if cases else [],
        device_linkopts = ["-Qunused-arguments"] + copts,
        deps = deps + ([name + ".archive"] if archived_srcs else []),
        **(shared | kwargs)
    )

def program_tests(name, copts = ["-O2"], cases = None, kind = "-fopenacc", reads_stale_data = False, wide = False, **kwargs):
    """Builds a program once, and makes the tests NAME_multicore, NAME_emu and NAME_opencl.

    Args:
      name: the program's name.
      copts: flags beside the kind's and the archs.
      cases: the runs to make, in check_program.sh's format. The default is one that must succeed.
      kind: the flag that turns offloading on.
      reads_stale_data: whether kernels read, on purpose, copies of data that the host has changed.
      wide: also builds NAME_wave64, whose tests run warps of 64 on `emu` and on the mock `radeon`.
      **kwargs: passed to `program`.
    """
    needs = needs_plugins(*[flag[2:] for flag in _KIND_FLAGS if flag in [kind] + copts + kwargs.get("archived_copts", [])])
    checks = "unwritten,conflicts" if reads_stale_data else "1"
    if wide:
        program(
            name = name + "_wave64",
            testonly = True,
            copts = [kind, "--offload-arch=emu:wave64,gfx90a"] + copts,
            deps = [Label("//tests/mock_hip")],
            target_compatible_with = needs + NEEDS_ROCM + needs_plugins("emu"),
            **kwargs
        )
        for device in ["emu", "radeon"]:
            run_test(name + "_wave64", device, cases, checks)
    program(
        name = name,
        copts = [kind] + OFFLOAD_FLAGS + copts,
        cases = cases,
        target_compatible_with = needs,
        **kwargs
    )
    for device in ["multicore", "emu", "opencl"]:
        run_test(name, device, cases, checks)

def run_test(name, device, cases = None, checks = "1"):
    """Makes the test NAME_DEVICE, which runs the program `name` on that device.

    Args:
      name: the program.
      device: its ACC_DEVICE_TYPE.
      cases: as for program_tests.
      checks: its HETC_CHECK, on emu.
    """
    data = [":" + name] + ([cases] if cases else [])
    native.sh_test(
        name = "%s_%s" % (name, device),
        size = "small",
        # PoCL takes minutes to compile the kernels with complex long doubles.
        timeout = "long" if device == "opencl" else None,
        srcs = [Label("//tests:check_program.sh")],
        args = ["$(rootpath %s)" % file for file in data],
        data = data,
        env = {"ACC_DEVICE_TYPE": device, "ACC_NUM_CORES": "3"} | {"emu": {"HETC_CHECK": checks}, "opencl": POCL_ENVIRONMENT}.get(device, {}),
        target_compatible_with = _DEVICE_NEEDS.get(device, []),
    )
