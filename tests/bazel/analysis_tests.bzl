"""Tests of what Bazel makes of a target, which build nothing."""

load("@rules_cc//cc:defs.bzl", "CcInfo")

def _refusal_test_impl(ctx):
    target = ctx.attr.target[0]
    causes = target[AnalysisFailureInfo].causes.to_list() if AnalysisFailureInfo in target else []
    messages = "\n".join([cause.message for cause in causes])
    return AnalysisTestResultInfo(
        success = ctx.attr.message in messages,
        message = "%s did not fail with '%s': %s" % (target.label, ctx.attr.message, messages),
    )

refusal_test = rule(
    implementation = _refusal_test_impl,
    doc = "The target fails, with a certain message.",
    analysis_test = True,
    test = True,
    attrs = {
        "message": attr.string(mandatory = True),
        "target": attr.label(cfg = analysis_test_transition(
            settings = {"//command_line_option:allow_analysis_failures": "True"},
        )),
    },
)

def _closure_test_impl(ctx):
    info = ctx.attr.target[CcInfo]
    owners = [input.owner for input in info.linking_context.linker_inputs.to_list()]
    own = ctx.attr.target.label.workspace_name
    outside = sorted(depset([owner.name for owner in owners if owner.workspace_name != own]).to_list())
    return AnalysisTestResultInfo(
        success = outside == ctx.attr.links,
        message = "%s links %s" % (ctx.attr.target.label, outside),
    )

closure_test = rule(
    implementation = _closure_test_impl,
    doc = "Of LLVM's libraries, the target links just these.",
    analysis_test = True,
    test = True,
    attrs = {"links": attr.string_list(), "target": attr.label(providers = [CcInfo])},
)
