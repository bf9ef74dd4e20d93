"""hetc_library: objects from hetc, and a CcInfo that has hetc take part in the final link."""

load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("//tools:cc.bzl", "NEEDS_CLANG")
load(":compile.bzl", "ENVIRONMENT", "compile_fortran", "compile_source", "expand", "is_fortran", "is_header")
load(":settings.bzl", "optimized")

def _compiler(ctx):
    target = ctx.attr.compiler[0][DefaultInfo]
    executable = target.files_to_run.executable
    return struct(
        executable = executable,
        # hetc finds its runtime beside itself, so these are inputs in their own places, not runfiles.
        files = depset(
            [executable, ctx.file._cuda_version] + ctx.files.plugins,
            transitive = [tool[DefaultInfo].default_runfiles.files for tool in ctx.attr.compiler + ctx.attr.plugins],
        ),
        flags = ["--load-plugin=" + file.path for file in ctx.files.plugins],
    )

def _folders(ctx):
    """The folders of `includes`, among sources and among generated files."""
    package = [part for part in [ctx.label.workspace_root, ctx.label.package] if part]
    return ["/".join(root + package + [folder]) for folder in ctx.attr.includes for root in [[], [ctx.bin_dir.path]]]

def _compilation_context(ctx, cc, deps, name, modules = [], **kwargs):
    context, _ = cc_common.compile(
        name = name,
        actions = ctx.actions,
        cc_toolchain = cc.toolchain,
        feature_configuration = cc.features,
        public_hdrs = ctx.files.hdrs + modules,
        private_hdrs = [file for file in ctx.files.srcs if is_header(file)],
        includes = [folder.path for folder in modules],
        system_includes = _folders(ctx),
        include_prefix = ctx.attr.include_prefix,
        strip_include_prefix = ctx.attr.strip_include_prefix,
        defines = expand(ctx, ctx.attr.defines),
        compilation_contexts = [dep.compilation_context for dep in deps],
        **kwargs
    )
    return context

def _quote(word):
    return "'%s'" % word.replace("'", "'\\''")

def _linker(ctx, compiler):
    """Makes hetc the linker of whatever depends on the target. Only that link sees all device code."""
    script = ctx.actions.declare_file("_objs/%s/ld" % ctx.label.name)
    words = ["%s=%s" % variable for variable in ENVIRONMENT.items()]
    words += [compiler.executable.path] + compiler.flags + expand(ctx, ctx.attr.device_linkopts)
    ctx.actions.write(
        script,
        '#!/bin/sh\nexec env %s --as-linker "$@"\n' % " ".join([_quote(word) for word in words]),
        is_executable = True,
    )
    return cc_common.create_linking_context(linker_inputs = depset([cc_common.create_linker_input(
        owner = ctx.label,
        user_link_flags = ["--ld-path=" + script.path],
        additional_inputs = depset([script] + ctx.files.additional_compiler_inputs, transitive = [compiler.files]),
    )]))

def _hetc_library_impl(ctx):
    toolchain = find_cc_toolchain(ctx)
    if toolchain.compiler != "clang":
        fail(NEEDS_CLANG)
    cc = struct(toolchain = toolchain, features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        # Bazel's own compiler is not to read the headers.
        unsupported_features = ctx.disabled_features + ["parse_headers"],
    ))
    compiler = _compiler(ctx)
    deps = [dep[CcInfo] for dep in ctx.attr.deps + [ctx.attr._headers]]

    sources = [file for file in ctx.files.srcs if not is_header(file)]
    fortran = [file for file in sources if is_fortran(file)]
    modules = [ctx.actions.declare_directory("_objs/%s/modules" % ctx.label.name)] if fortran else []
    context = _compilation_context(ctx, cc, deps, ctx.label.name + ".own", local_defines = expand(ctx, ctx.attr.local_defines))
    objects = [compile_source(ctx, compiler, context, file) for file in sources if not is_fortran(file)]
    if fortran:
        objects += compile_fortran(ctx, compiler, context, fortran, modules[0])

    linking, outputs = cc_common.create_linking_context_from_compilation_outputs(
        name = ctx.label.name,
        actions = ctx.actions,
        cc_toolchain = cc.toolchain,
        feature_configuration = cc.features,
        compilation_outputs = cc_common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects)),
        user_link_flags = expand(ctx, ctx.attr.linkopts),
        linking_contexts = [dep.linking_context for dep in deps],
        additional_inputs = ctx.files.additional_compiler_inputs,
        alwayslink = ctx.attr.alwayslink,
        disallow_dynamic_library = True,
    )
    library = outputs.library_to_link
    runfiles = ctx.runfiles(ctx.files.data)
    return [
        DefaultInfo(
            files = depset([library.static_library or library.pic_static_library] if library else []),
            runfiles = runfiles.merge_all([target[DefaultInfo].default_runfiles for target in ctx.attr.data + ctx.attr.deps]),
        ),
        CcInfo(
            # As headers, the modules also reach Fortran behind a cc_library.
            compilation_context = _compilation_context(ctx, cc, deps, ctx.label.name, modules),
            # The last --ld-path counts, so a target's comes after those of its dependencies.
            linking_context = cc_common.merge_linking_contexts(linking_contexts = [linking, _linker(ctx, compiler)]),
        ),
    ]

ATTRIBUTES = {
    "additional_compiler_inputs": attr.label_list(allow_files = True),
    "alwayslink": attr.bool(),
    "compiler": attr.label(default = Label("//bazel:compiler"), executable = True, cfg = optimized),
    "conlyopts": attr.string_list(),
    "copts": attr.string_list(),
    "cxxopts": attr.string_list(),
    "data": attr.label_list(allow_files = True),
    "defines": attr.string_list(),
    "deps": attr.label_list(providers = [CcInfo]),
    "device_linkopts": attr.string_list(),
    "fortranopts": attr.string_list(),
    "hdrs": attr.label_list(allow_files = True),
    "include_prefix": attr.string(),
    "includes": attr.string_list(),
    "linkopts": attr.string_list(),
    "local_defines": attr.string_list(),
    "offload_archs": attr.string_list(),
    "plugins": attr.label_list(allow_files = [".so"], cfg = optimized),
    "srcs": attr.label_list(allow_files = True),
    "strip_include_prefix": attr.string(),
}

hetc_library = rule(
    implementation = _hetc_library_impl,
    doc = "Like cc_library, for sources that hetc compiles. docs/bazel.md has the attributes.",
    attrs = ATTRIBUTES | {
        "_compile_fortran": attr.label(default = Label("//bazel:compile_fortran.py"), allow_single_file = True),
        "_cuda_version": attr.label(default = Label("@hetc_cuda//:version"), allow_single_file = True),
        "_headers": attr.label(default = Label("//runtime:headers")),
        "_offload_archs": attr.label(default = Label("//bazel:offload_archs")),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(mandatory = True),
)
