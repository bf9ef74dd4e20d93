"""A test that a target fails Bazel's analysis, with a certain message."""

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
    analysis_test = True,
    test = True,
    attrs = {
        "message": attr.string(mandatory = True),
        "target": attr.label(cfg = analysis_test_transition(
            settings = {"//command_line_option:allow_analysis_failures": "True"},
        )),
    },
)
