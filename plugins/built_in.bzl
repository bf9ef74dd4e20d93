"""The plugins of //:hetc, and the flag `--//plugins:without=NAME` that leaves one out."""

BUILT_IN_PLUGINS = [Label("//plugins/" + path) for path in [
    "kinds/openacc",
    "kinds/polyhedral",
    "kinds/cuda",
    "kinds/hip",
    "kinds/openmp",
    "targets/cpu",
    "targets/emu",
    "targets/nvptx",
    "targets/amdgpu",
    "targets/spirv",
    "targets/host",
]]

_NAMES = [plugin.name for plugin in BUILT_IN_PLUGINS]

def if_built_in(plugin, then, otherwise = []):
    """A list that depends on whether a plugin, given by its name, is in //:hetc."""
    return select({Label("//plugins:without_" + plugin): otherwise, "//conditions:default": then})

def needs_plugins(*plugins):
    """A `target_compatible_with` that has Bazel skip the target if one of them is left out.

    Args:
      *plugins: their names.

    Returns:
      A configurable list.
    """
    needs = []
    for plugin in plugins:
        needs = needs + if_built_in(plugin, [], [Label("//plugins:plugin_" + plugin)])
    return needs

def chosen_plugins():
    """The built-in plugins that are not left out.

    Returns:
      A configurable list of labels.
    """
    chosen = []
    for plugin in BUILT_IN_PLUGINS:
        chosen = chosen + if_built_in(plugin.name, [plugin])
    return chosen

def _without_impl(ctx):
    for name in ctx.build_setting_value:
        if name not in _NAMES:
            fail("'%s' is not one of the built-in plugins: %s" % (name, ", ".join(_NAMES)))
    return []

_without = rule(implementation = _without_impl, build_setting = config.string_list(flag = True))

def plugin_settings(name):
    """Declares the flag, and for each plugin the targets that the functions above name.

    Args:
      name: of the flag.
    """
    public = ["//visibility:public"]
    _without(name = name, build_setting_default = [], visibility = public)
    for plugin in _NAMES:
        native.config_setting(name = "without_" + plugin, flag_values = {name: plugin}, visibility = public)

        # No platform has these, so Bazel names them as the reason for a skip.
        native.constraint_setting(name = "has_" + plugin)
        native.constraint_value(name = "plugin_" + plugin, constraint_setting = "has_" + plugin, visibility = public)
