"""A test whose cases are the `test_` functions of a script. run_cases.sh has the checks that they use."""

def script_test(name, size = "medium", data = [], **kwargs):
    """Runs each case of NAME.sh in a copy of the package's sources/, with hetc on PATH.

    Args:
      name: of the test.
      size: of the test.
      data: the files that it needs beside those.
      **kwargs: passed to `sh_test`.
    """
    inputs = ["//:hetc", name + ".sh"]
    native.sh_test(
        name = name,
        size = size,
        srcs = ["//tests/driver:run_cases.sh"],
        args = ["$(rootpath %s)" % file for file in inputs],
        data = inputs + native.glob(["sources/*"]) + data,
        **kwargs
    )
