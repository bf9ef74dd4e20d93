"""Compiles a library of device code to bitcode, for the compiler to carry."""

_SCRIPT = "//codegen/device_library:embed_library.sh"
_CLANG = "//third_party:clang_tool"

def embed_library(name, namespace, srcs, hdrs):
    """Writes `<name>.cc`, which defines kLibraryBitcode and kLibraryBitcodeSize.

    Args:
      name: of the rule.
      namespace: of the two definitions.
      srcs: the library's sources, which are compiled as one file.
      hdrs: the headers that they include.
    """
    native.genrule(
        name = name,
        srcs = srcs + hdrs,
        outs = [name + ".cc"],
        cmd = " ".join([
            "$(location %s)" % _SCRIPT,
            "$(location %s)" % _CLANG,
            "$$(dirname $(location %s))/../.." % _SCRIPT,
            namespace,
            "$@",
        ] + ["$(location %s)" % source for source in srcs]),
        tools = [_SCRIPT, _CLANG],
    )
