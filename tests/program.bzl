"""Builds whole programs with hetc, and runs each as a test on every device that needs no GPU."""

load("@hetc_cuda//:toolkit.bzl", "CUDA_PATH")
load("//plugins:built_in.bzl", "if_built_in", "needs_plugins")

ProgramInfo = provider(
    doc = "A built program, and how check_program.sh is to run it.",
    fields = {"executable": "The program.", "cases": "Its .cases file, or None."},
)

# Without a CUDA toolkit or the target, Bazel reports the targets that carry this as SKIPPED.
NEEDS_CUDA = ([] if CUDA_PATH else [Label("//tests:cuda_toolkit")]) + needs_plugins("nvptx")

# One build serves the tests and the GPU kit.
OFFLOAD_FLAGS = ["--offload-arch=cpu"] + if_built_in("emu", ["--offload-arch=emu"]) + if_built_in(
    "nvptx",
    ["--offload-arch=sm_90", "--cuda-path=" + CUDA_PATH] if CUDA_PATH else [],
)

_KIND_FLAGS = ["-fopenacc", "-fpolyhedral"]

def _quote(words):
    return " ".join(["'%s'" % word.replace("'", "'\\''") for word in words])

def _program_impl(ctx):
    executable = ctx.actions.declare_file(ctx.label.name)
    log = ctx.actions.declare_file(ctx.label.name + ".log")
    compiler = ctx.attr.compiler[DefaultInfo].files_to_run
    compile = _quote([compiler.executable.path] + ctx.attr.copts)
    if ctx.files.srcs[0].extension in ["f", "f90", "F90"]:
        compile += ' -J "$scratch"'

    steps = []
    for index, source in enumerate(ctx.files.archived_srcs):
        words = _quote(ctx.attr.archived_copts + [source.path])
        steps.append('%s -c %s -o "$scratch/%d.o"' % (compile, words, index))
    archive = ""
    if steps:
        steps.append('ar rcs "$scratch/archive.a" "$scratch"/*.o')
        archive = '-x none "$scratch/archive.a"' if "-x" in ctx.attr.copts else '"$scratch/archive.a"'
    sources = _quote([source.path for source in ctx.files.srcs])
    linkopts = _quote(ctx.attr.linkopts + ["-o", executable.path])
    steps.append(" ".join([compile, sources, archive, linkopts]))

    ctx.actions.run_shell(
        command = """scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
({steps}) >{log} 2>&1 || {{ cat {log}; exit 1; }}""".format(
            steps = " && ".join(steps),
            log = _quote([log.path]),
        ),
        inputs = ctx.files.srcs + ctx.files.archived_srcs + ctx.files.hdrs,
        tools = [compiler],
        outputs = [executable, log],
        mnemonic = "BuildProgram",
        progress_message = "Building %{label}",
        use_default_shell_env = True,
    )
    return [
        DefaultInfo(executable = executable),
        OutputGroupInfo(log = [log]),
        ProgramInfo(executable = executable, cases = ctx.file.cases),
    ]

program = rule(
    implementation = _program_impl,
    doc = "An executable. The output group `log` has what the compiler printed.",
    executable = True,
    attrs = {
        "srcs": attr.label_list(allow_files = True, allow_empty = False),
        "archived_srcs": attr.label_list(
            allow_files = True,
            doc = "Compiled first, one by one, and linked as a static archive.",
        ),
        "archived_copts": attr.string_list(doc = "For archived_srcs, after copts."),
        "hdrs": attr.label_list(allow_files = True),
        "copts": attr.string_list(),
        "linkopts": attr.string_list(),
        "cases": attr.label(allow_single_file = [".cases"]),
        "compiler": attr.label(
            default = Label("//:hetc"),
            allow_files = True,
            executable = True,
            # The exec configuration would build all of hetc a second time.
            cfg = "target",
        ),
    },
)

def program_tests(name, copts = ["-O2"], cases = None, kind = "-fopenacc", **kwargs):
    """Builds a program once, and makes the tests NAME_multicore and NAME_emu.

    Args:
      name: the program's name.
      copts: flags beside the kind's and the archs.
      cases: the runs to make, in check_program.sh's format. The default is one that must succeed.
      kind: the flag that turns offloading on.
      **kwargs: passed to `program`.
    """
    program(
        name = name,
        copts = [kind] + OFFLOAD_FLAGS + copts,
        cases = cases,
        target_compatible_with = needs_plugins(*[flag[2:] for flag in _KIND_FLAGS if flag in [kind] + copts + kwargs.get("archived_copts", [])]),
        **kwargs
    )
    for device in ["multicore", "emu"]:
        run_test(name, device, cases)

def run_test(name, device, cases = None):
    """Makes the test NAME_DEVICE, which runs the program `name` on that device."""
    data = [":" + name] + ([cases] if cases else [])
    native.sh_test(
        name = "%s_%s" % (name, device),
        size = "small",
        srcs = [Label("//tests:check_program.sh")],
        args = ["$(rootpath %s)" % file for file in data],
        data = data,
        env = {"ACC_DEVICE_TYPE": device, "ACC_NUM_CORES": "3"},
        target_compatible_with = needs_plugins("emu") if device == "emu" else [],
    )
