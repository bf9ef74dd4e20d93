"""Gives a program more names, as links that stay right when its folder is moved."""

def _other_names_impl(ctx):
    links = [ctx.actions.declare_symlink(name) for name in ctx.attr.names]
    for link in links:
        ctx.actions.symlink(output = link, target_path = ctx.attr.program)
    return DefaultInfo(files = depset(links), runfiles = ctx.runfiles(links))

other_names = rule(
    implementation = _other_names_impl,
    attrs = {
        "names": attr.string_list(mandatory = True),
        "program": attr.string(mandatory = True, doc = "Its file name, in this package."),
    },
)
