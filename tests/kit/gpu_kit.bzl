"""Packs built programs, stripped, into one archive that runs without the source tree."""

def _kit_name(target):
    return "%s.%s" % (target.label.package.split("/")[-1], target.label.name)

def _gpu_kit_impl(ctx):
    # Each program has a copy of the runtime, which only a large dictionary sees again.
    archive = ctx.actions.declare_file(ctx.label.name + ".tar.xz")
    inputs = list(ctx.files.files)
    steps = ['cp %s "$kit"' % file.path for file in inputs]
    for folder, targets in [("tests", ctx.attr.tests), ("benchmarks", ctx.attr.benchmarks)]:
        steps.append('mkdir "$kit/%s"' % folder)
        for target in targets:
            executable = target[DefaultInfo].files_to_run.executable
            copy = '"$kit/%s/%s"' % (folder, _kit_name(target) if folder == "tests" else target.label.name)
            inputs.append(executable)
            steps.append("strip -o %s %s" % (copy, executable.path))
            runfiles = target[DefaultInfo].default_runfiles.files.to_list()
            for cases in [file for file in runfiles if file.extension == "cases"]:
                inputs.append(cases)
                steps.append("cp %s %s.cases" % (cases.path, copy))
    ctx.actions.run_shell(
        command = """set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
kit=$scratch/{name}
mkdir "$kit"
{steps}
tar -C "$scratch" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u+w -c {name} |
  xz --threads=1 --lzma2=preset=1,dict=16MiB >{archive}""".format(name = ctx.label.name, steps = "\n".join(steps), archive = archive.path),
        inputs = inputs,
        outputs = [archive],
        mnemonic = "GpuKit",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([archive]), runfiles = ctx.runfiles([archive]))]

gpu_kit = rule(
    implementation = _gpu_kit_impl,
    attrs = {
        "tests": attr.label_list(doc = "Executables, each named PACKAGE.TARGET in the kit."),
        "benchmarks": attr.label_list(),
        "files": attr.label_list(allow_files = True),
    },
)
