"""Builds plugins, and compilers that have them linked in. See docs/plugins.md."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load(":rules.bzl", "compiler_files", "entry_list", "own_objects", "plugin_files", "plugin_group", "plugin_info")

# A compiler holds and exports all of these, so a loaded plugin needs only their headers.
_API = [
    Label("//plugins:api"),
    Label("//plugins:kernel_api"),
    Label("//third_party:abseil"),
    Label("//third_party:llvm"),
    Label("//third_party:mlir"),
]

# The attributes that a macro's inner targets share with its main one.
_INHERITED = ["tags", "target_compatible_with", "testonly"]

def _inherited(kwargs):
    return {key: kwargs[key] for key in _INHERITED if key in kwargs}

def hetc_plugin(name, srcs, deps = [], copts = [], resources = [], visibility = None, **kwargs):
    """A plugin: NAME is for `hetc_compiler`, and NAME.so for `--load-plugin`.

    Args:
      name: its entry point is `hetc_plugin_NAME`.
      srcs: C++ sources and headers.
      deps: libraries other than the plugin API, LLVM, MLIR and Abseil's status.
      copts: compiler flags.
      resources: files that the plugin finds in `Registrar::Folder() + "/NAME"`.
      visibility: of both targets.
      **kwargs: passed to `cc_library`.
    """
    common = _inherited(kwargs)

    # Built for its own sake, a cc_library also compiles all that it depends on.
    kwargs["tags"] = kwargs.get("tags", []) + ["manual"]
    cc_library(
        name = name + ".code",
        srcs = srcs,
        copts = ["-std=c++20"] + copts,
        linkstatic = True,
        alwayslink = True,
        deps = deps + _API,
        **kwargs
    )
    plugin_info(
        name = name,
        code = name + ".code",
        resources = resources,
        visibility = visibility,
        **common
    )
    own_objects(name = name + ".objects", code = name + ".code", provided = _API, **common)
    plugin_files(name = name + ".files", plugin = name, **common)
    cc_binary(
        name = name + ".so",
        data = [name + ".files"],
        linkshared = True,
        visibility = visibility,
        deps = [name + ".objects"],
        **common
    )

def hetc_compiler(name, plugins, data = [], **kwargs):
    """A compiler like `hetc`, with its own list of plugins.

    Args:
      name: of the executable.
      plugins: `hetc_plugin` targets, `@hetc//:built_in_plugins`, or single built-in ones. A plain
        `cc_library` named NAME stands for the entry point `hetc_plugin_NAME`.
      data: more files for it to run with.
      **kwargs: passed to `cc_binary`.
    """
    common = _inherited(kwargs)
    plugin_group(name = name + ".plugins", plugins = plugins, **common)
    entry_list(name = name + ".entries", plugins = name + ".plugins", **common)
    compiler_files(name = name + ".files", plugins = name + ".plugins", **common)

    # Linking it takes no longer than copying its 280 MB.
    kwargs["tags"] = kwargs.get("tags", []) + ["no-cache"]
    cc_binary(
        name = name,
        srcs = [name + ".entries"],
        data = data + [name + ".files"],
        deps = [name + ".plugins", Label("//:compiler_main")],
        **kwargs
    )
