# shellcheck shell=bash
# A module takes hetc from a git URL. It shares no build with a WORKSPACE, so it builds only the
# runtime, and the rules use the compiler of hetc.tar.gz.

# shellcheck source=consumer.sh
source "$HETC/tests/outside/consumer.sh"
copy_packages
copy_from_page MODULE.bazel
copy_from_page .bazelrc
"$HETC/tools/offline_modules" "$PWD/modules" >>.bazelrc
echo 'common --noenable_workspace' >>.bazelrc
echo modules >.bazelignore

bazel run //examples/bazel:count_devices --repo_env=CC=gcc | grep -x 'host devices: 1'
if compgen -G "$(bazel info output_base)/external/*~hetc_llvm"; then exit 1; fi
bazel build --nobuild @hetc//:hetc --repo_env=CC=gcc >log 2>&1 && exit 1
grep 'repo_env=CC=clang-22' log

bazel build --nobuild //... @hetc//:package

(cd "$CHECKOUT" && tools/bazel build //:hetc.tar.gz)
tar -xf "$CHECKOUT/bazel-bin/hetc.tar.gz"
grep '^filegroup' "$HETC/docs/bazel.md" >BUILD.bazel
bazel test --@hetc//bazel:compiler=//:installed --compilation_mode=dbg \
  //examples/bazel:vectors_test //tests/bazel:{fortran,plain_program}_test
