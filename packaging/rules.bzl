"""Lists the files of an installed hetc, and packs them."""

load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common")

_InstalledInfo = provider(
    doc = "An installation.",
    fields = {"files": "Each file by its path under the prefix.", "llvm": "LLVM's prefix."},
)

def _path_in_repository(file):
    return file.short_path.split("/", 2)[2] if file.short_path.startswith("../") else file.short_path

def _installed_files_impl(ctx):
    files = {}

    # Whatever the compiler runs with: its names, and lib/hetc.
    for file in ctx.attr.compiler[DefaultInfo].default_runfiles.files.to_list():
        path = _path_in_repository(file)
        files[path if "/" in path else "bin/" + path] = file
    api = cc_common.merge_compilation_contexts(
        compilation_contexts = [target[CcInfo].compilation_context for target in ctx.attr.api],
    )
    for file in api.headers.to_list():
        if file.owner.workspace_name == ctx.label.workspace_name:
            files["include/hetc/" + _path_in_repository(file)] = file
    for target, path in ctx.attr.files.items():
        for file in target.files.to_list():
            inside = _path_in_repository(file).removeprefix(ctx.label.package + "/")
            files[path + inside if path.endswith("/") else path] = file
    llvm = [define.split('"')[1] for define in api.defines.to_list() if define.startswith("HETC_LLVM_PREFIX=")]
    return _InstalledInfo(files = files, llvm = llvm[0])

installed_files = rule(
    implementation = _installed_files_impl,
    attrs = {
        "api": attr.label_list(providers = [CcInfo], doc = "Their headers go to include/hetc."),
        "compiler": attr.label(),
        "files": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "The path of each, or its folder if that ends in a slash.",
        ),
    },
)

def _package_file_impl(ctx):
    installed = ctx.attr.files[_InstalledInfo]
    output = ctx.actions.declare_file(ctx.label.name)
    arguments = ctx.actions.args().add_all([output, ctx.file._control, installed.llvm])
    for path, file in installed.files.items():
        arguments.add_all([file, path])
    ctx.actions.run(
        executable = ctx.file._pack,
        arguments = [arguments],
        inputs = installed.files.values() + [ctx.file._control],
        outputs = [output],
        use_default_shell_env = True,
        mnemonic = "HetcPackage",
        progress_message = "Packing %{output}",
    )
    return DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))

package_file = rule(
    implementation = _package_file_impl,
    doc = "An archive or a Debian package, as its name's suffix says.",
    attrs = {
        "files": attr.label(providers = [_InstalledInfo]),
        "_control": attr.label(default = Label(":control"), allow_single_file = True),
        "_pack": attr.label(default = Label(":pack.sh"), allow_single_file = True),
    },
)
