"""The rules behind the macros of defs.bzl."""

load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common")

_PluginsInfo = provider(
    doc = "Some plugins, in order.",
    fields = {
        "names": "Of their entry points, after `hetc_plugin_`.",
        "resources": "Their files, by path from a plugin's folder.",
    },
)

_RESOURCE_FOLDER = "lib/hetc/"

def _plugin_info_impl(ctx):
    name = ctx.label.name
    resources = {name + "/" + file.basename: file for file in ctx.files.resources}
    return [
        ctx.attr.code[DefaultInfo],
        ctx.attr.code[CcInfo],
        _PluginsInfo(names = [name], resources = resources),
    ]

plugin_info = rule(
    implementation = _plugin_info_impl,
    attrs = {
        "code": attr.label(providers = [CcInfo]),
        "resources": attr.label_list(allow_files = True),
    },
)

def _plugin_group_impl(ctx):
    names = []
    resources = {}
    for plugin in ctx.attr.plugins:
        if _PluginsInfo in plugin:
            names += plugin[_PluginsInfo].names
            resources |= plugin[_PluginsInfo].resources
        else:
            names.append(plugin.label.name)
    for index, name in enumerate(names):
        if not name.replace("_", "x").isalnum():
            fail("'hetc_plugin_%s' cannot name an entry point: rename that plugin" % name)
        if name in names[:index]:
            fail("two of the plugins are named '%s'" % name)
    return [
        cc_common.merge_cc_infos(cc_infos = [plugin[CcInfo] for plugin in ctx.attr.plugins]),
        _PluginsInfo(names = names, resources = resources),
    ]

plugin_group = rule(
    implementation = _plugin_group_impl,
    attrs = {"plugins": attr.label_list(providers = [CcInfo])},
)

def _entry_list_impl(ctx):
    entries = ["hetc_plugin_" + name for name in ctx.attr.plugins[_PluginsInfo].names]
    lines = [
        "namespace hetc { namespace plugins { class Registrar; } }",
        "using Entry = void(hetc::plugins::Registrar&);",
    ] + ['extern "C" Entry %s;' % entry for entry in entries] + [
        'extern "C" Entry* const hetc_linked_plugins[] = {%s};' % ", ".join(entries + ["nullptr"]),
        'extern "C" const decltype(sizeof 0) hetc_linked_plugin_count = %d;' % len(entries),
    ]
    source = ctx.actions.declare_file(ctx.label.name + ".cc")
    ctx.actions.write(source, "\n".join(lines) + "\n")
    return DefaultInfo(files = depset([source]))

entry_list = rule(
    implementation = _entry_list_impl,
    attrs = {"plugins": attr.label(providers = [_PluginsInfo])},
)

def _link_files(ctx, folder, files):
    links = []
    for path, file in files.items():
        link = ctx.actions.declare_file(folder + path)
        ctx.actions.symlink(output = link, target_file = file)
        links.append(link)
    return links

def _runtime_files(ctx, files):
    return DefaultInfo(files = depset(files), runfiles = ctx.runfiles(files))

def _plugin_files_impl(ctx):
    return _runtime_files(ctx, _link_files(ctx, "", ctx.attr.plugin[_PluginsInfo].resources))

plugin_files = rule(
    implementation = _plugin_files_impl,
    doc = "Puts a plugin's resources beside its library.",
    attrs = {"plugin": attr.label(providers = [_PluginsInfo])},
)

def _compiler_files_impl(ctx):
    own = ctx.files._resources
    files = dict(ctx.attr.plugins[_PluginsInfo].resources)
    if ctx.label.same_package_label("resources") != ctx.attr._resources.label:
        files |= {file.path.rpartition(_RESOURCE_FOLDER)[2]: file for file in own}
        own = []
    return _runtime_files(ctx, own + _link_files(ctx, _RESOURCE_FOLDER, files))

compiler_files = rule(
    implementation = _compiler_files_impl,
    doc = "Puts lib/hetc beside a compiler, with its plugins' resources inside.",
    attrs = {
        "plugins": attr.label(providers = [_PluginsInfo]),
        "_resources": attr.label(default = Label("//:resources")),
    },
)

def _linker_inputs(target):
    return target[CcInfo].linking_context.linker_inputs.to_list()

def _own_objects_impl(ctx):
    provided = {input.owner: True for target in ctx.attr.provided for input in _linker_inputs(target)}
    own = [input for input in _linker_inputs(ctx.attr.code) if input.owner not in provided]
    return CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset(own)))

own_objects = rule(
    implementation = _own_objects_impl,
    doc = "What `code` links, without what `provided` does.",
    attrs = {
        "code": attr.label(providers = [CcInfo]),
        "provided": attr.label_list(providers = [CcInfo]),
    },
)
