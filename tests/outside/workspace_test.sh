# shellcheck shell=bash
# A WORKSPACE takes hetc from a git URL, builds it, and uses the rules and each public library.

# shellcheck source=consumer.sh
source "$HETC/tests/outside/consumer.sh"
copy_packages
copy_from_page WORKSPACE
copy_from_page .bazelrc
echo 'common --noenable_bzlmod' >>.bazelrc

bazel test //...
bazel run @hetc//:hetc -- -fopenacc --run "$HETC/examples/jacobi.c"

HETC_TRACE=1 bazel run //examples/bazel:length --@hetc//bazel:offload_archs=emu >log 2>&1
grep 'launch.*emu' log

# The compiler is the one that is built by now, whatever the flags of the user's own code.
bazel cquery 'filter("hetc//:hetc$", deps(//examples/bazel:length))' --output=files -c dbg |
  grep -x 'bazel-out/k8-opt/bin/external/hetc/hetc'
bazel aquery 'mnemonic(CppCompile, deps(//examples/bazel:dot))' --copt=-DUSERS_OWN >actions
[[ $(grep -c Compiling actions) -gt 0 && $(grep -c USERS_OWN actions) == 0 ]]
