"""Builds a program where hetc_binary cannot: with another compiler, or to read what is printed."""

load("//bazel:compile.bzl", "ENVIRONMENT")

def _one_command_impl(ctx):
    executable = ctx.actions.declare_file(ctx.label.name)
    log = ctx.actions.declare_file(ctx.label.name + ".log")
    compiler = ctx.attr.compiler[DefaultInfo].files_to_run
    arguments = ctx.actions.args().add_all([log, compiler.executable] + ctx.attr.copts)
    arguments.add_all(ctx.files.srcs + ctx.attr.linkopts + ["-o", executable])
    ctx.actions.run_shell(
        command = """modules=$(mktemp -d)
trap 'rm -r "$modules"' EXIT
"${@:2}" %s >"$1" 2>&1 || { cat "$1"; exit 1; }""" % ('-J "$modules"' if ctx.files.srcs[0].extension == "f90" else ""),
        arguments = [arguments],
        inputs = ctx.files.srcs + ctx.files.hdrs,
        tools = [compiler],
        outputs = [executable, log],
        mnemonic = "BuildProgram",
        progress_message = "Building %{label}",
        env = ENVIRONMENT,
        use_default_shell_env = True,
    )
    return [DefaultInfo(executable = executable), OutputGroupInfo(log = [log])]

one_command = rule(
    implementation = _one_command_impl,
    doc = "An executable. The output group `log` has what the compiler printed.",
    executable = True,
    attrs = {
        "compiler": attr.label(
            default = Label("//:hetc"),
            allow_files = True,
            executable = True,
            # The exec configuration would build all of hetc a second time.
            cfg = "target",
        ),
        "copts": attr.string_list(),
        "hdrs": attr.label_list(allow_files = True),
        "linkopts": attr.string_list(),
        "srcs": attr.label_list(allow_files = True, allow_empty = False),
    },
)
