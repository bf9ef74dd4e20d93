"""The flag that names the archs, and the configuration in which the compiler itself is built."""

ArchsInfo = provider(doc = "The value of --@hetc//bazel:offload_archs.", fields = ["archs"])

arch_list = rule(
    implementation = lambda ctx: ArchsInfo(archs = ctx.build_setting_value),
    build_setting = config.string_list(flag = True),
)

# The values of each option that stay. They are those of hetc's own .bazelrc.
_KEPT = {
    "//command_line_option:conlyopt": [],
    "//command_line_option:copt": [],
    "//command_line_option:cxxopt": ["-std=c++20"],
    "//command_line_option:features": ["layering_check"],
    "//command_line_option:linkopt": ["-fuse-ld=lld"],
}

def _optimized_impl(settings, _):
    options = {name: [word for word in settings[name] if word in kept] for name, kept in _KEPT.items()}
    return options | {"//command_line_option:compilation_mode": "opt"}

# The user's `-c dbg` or sanitizer must not rebuild the compiler. The exec configuration would do,
# but would build everything twice in a workspace that also links hetc's libraries or tests hetc.
optimized = transition(
    implementation = _optimized_impl,
    inputs = _KEPT.keys(),
    outputs = _KEPT.keys() + ["//command_line_option:compilation_mode"],
)
