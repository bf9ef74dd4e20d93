"""One test for each file of RUN lines."""

_LLVM_TOOLS = [Label("//third_party:%s_tool" % name) for name in ["FileCheck", "lit", "not", "split-file"]]

def lit_tests(srcs, name = "lit_tests", tools = ["//:hetc"], **kwargs):
    """Makes the test `<file>.test` for each file, and the suite `name` of them all.

    Args:
      srcs: the files. Their RUN lines find FileCheck, not and split-file on PATH.
      name: of the suite.
      tools: more programs for PATH.
      **kwargs: for each test.
    """
    tools = _LLVM_TOOLS + tools
    for src in srcs:
        native.sh_test(
            name = src + ".test",
            size = "small",
            srcs = [Label("//tests/lit:run_lit.sh")],
            args = ["$(rootpath %s)" % file for file in [src] + tools],
            data = [src] + tools,
            **kwargs
        )
    native.test_suite(name = name, tests = [src + ".test" for src in srcs])
