"""The actions that compile a target's sources with hetc."""

load("@hetc_cuda//:toolkit.bzl", "CUDA_PATH")
load("@hetc_rocm//:rocm.bzl", "ROCM_PATH")
load(":settings.bzl", "ArchsInfo")

_FORTRAN = ["f", "f03", "f08", "f77", "f90", "f95", "for", "fpp", "ftn"]
_HEADERS = ["cuh", "def", "fh", "fi", "h", "h++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc"]

_ARCH_OPTIONS = ["--default-offload-arch", "--gpu-architecture", "--offload-arch", "-arch", "-gpu"]

_MODE_FLAGS = {"dbg": ["-g"], "fastbuild": [], "opt": ["-O2", "-DNDEBUG"]}

ENVIRONMENT = {name: value for name, value in {
    "CUDA_PATH": CUDA_PATH,
    # This keeps the sandbox's path out of debug information and messages.
    "PWD": "/proc/self/cwd",
    "ROCM_PATH": ROCM_PATH,
}.items() if value}

def is_header(file):
    return file.extension.lower() in _HEADERS

def is_fortran(file):
    return file.extension.lower() in _FORTRAN

def expand(ctx, options):
    """Expands variables and splits words, as Bazel's C++ rules do.

    Args:
      ctx: the rule's context.
      options: the value of an attribute.

    Returns:
      The words.
    """
    words = []
    for option in options:
        located = ctx.expand_location(option, ctx.attr.additional_compiler_inputs)
        words += ctx.tokenize(ctx.expand_make_variables("copts", located, {}))
    return words

def _arch_flag(ctx, copts):
    archs = ctx.attr.offload_archs or ctx.attr._offload_archs[ArchsInfo].archs
    if not archs:
        fail("--@hetc//bazel:offload_archs names no arch")
    flag = "--default-offload-arch=" + ",".join(archs)
    for word in [flag] + copts:
        name, _, values = word.partition("=")
        if name in _ARCH_OPTIONS and any([value.endswith("native") for value in values.split(",")]):
            fail("'%s' depends on the GPUs of the machine that builds: name the archs" % word)
    return flag

def _arguments(ctx, compiler, context, global_flags, language_flags):
    copts = global_flags + expand(ctx, ctx.attr.copts + language_flags)
    arguments = ctx.actions.args()
    arguments.add_all(compiler.flags + [_arch_flag(ctx, copts)])
    arguments.add_all(["-fPIC"] + _MODE_FLAGS[ctx.var["COMPILATION_MODE"]])
    arguments.add_all(context.defines, format_each = "-D%s")
    arguments.add_all(context.local_defines, format_each = "-D%s")
    arguments.add_all(context.includes, before_each = "-I")
    return arguments, copts

def _declare_object(ctx, source):
    # Sources from other packages and repositories may share a name.
    return ctx.actions.declare_file("_objs/%s/%s.o" % (ctx.label.name, source.short_path.replace("../", "external/")))

def _inputs(ctx, compiler, context, sources):
    return depset(sources + ctx.files.additional_compiler_inputs, transitive = [context.headers, compiler.files])

def compile_source(ctx, compiler, context, source):
    """Compiles a source in any language but Fortran.

    Args:
      ctx: the rule's context.
      compiler: its `executable`, the `files` that it needs, and `flags` for every command.
      context: the CompilationContext.
      source: the file.

    Returns:
      The object.
    """
    cpp = ctx.fragments.cpp
    if source.extension == "c":
        arguments, flags = _arguments(ctx, compiler, context, cpp.copts + cpp.conlyopts, ctx.attr.conlyopts)
    elif source.extension in ["C", "c++", "cc", "cpp", "cu", "cxx", "hip"]:
        arguments, flags = _arguments(ctx, compiler, context, cpp.copts + cpp.cxxopts, ctx.attr.cxxopts)
    else:
        arguments, flags = _arguments(ctx, compiler, context, [], [])
    arguments.add_all(context.quote_includes, before_each = "-iquote")
    arguments.add_all(context.system_includes, before_each = "-isystem")
    arguments.add_all(context.external_includes, before_each = "-isystem")
    output = _declare_object(ctx, source)
    arguments.add_all(flags + ["-c", source, "-o", output])
    ctx.actions.run(
        executable = compiler.executable,
        arguments = [arguments],
        inputs = _inputs(ctx, compiler, context, [source]),
        outputs = [output],
        env = ENVIRONMENT,
        use_default_shell_env = True,
        mnemonic = "HetcCompile",
        progress_message = "Compiling " + source.short_path,
    )
    return output

def compile_fortran(ctx, compiler, context, sources, modules):
    """Compiles Fortran sources in one action, since only their text tells their order.

    Args:
      ctx: the rule's context.
      compiler: as for compile_source.
      context: the CompilationContext.
      sources: the files.
      modules: the folder that gets their modules.

    Returns:
      The objects.
    """
    objects = [_declare_object(ctx, source) for source in sources]
    script = ctx.actions.args()
    script.add("--modules", modules.path)
    script.add_all("--sources", sources)
    script.add_all("--objects", objects)
    script.add("--", compiler.executable)
    arguments, flags = _arguments(ctx, compiler, context, [], ctx.attr.fortranopts)
    for folders in [context.quote_includes, context.system_includes, context.external_includes]:
        arguments.add_all(folders, before_each = "-I")
    arguments.add_all(flags)
    ctx.actions.run(
        executable = ctx.file._compile_fortran,
        arguments = [script, arguments],
        inputs = _inputs(ctx, compiler, context, sources),
        outputs = objects + [modules],
        env = ENVIRONMENT,
        use_default_shell_env = True,
        mnemonic = "HetcFortran",
        progress_message = "Compiling the Fortran of %{label}",
    )
    return objects
