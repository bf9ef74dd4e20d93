# shellcheck shell=bash
# Runs the commands of docs/plugins.md, which build both example plugins, linked in and loaded.

set -euo pipefail

# shellcheck disable=SC2016  # The backquotes are Markdown's.
sed -n '/^```sh$/,/^```$/{/^```/!p}' "$HETC/docs/plugins.md" >commands
bash -euxo pipefail commands 2>&1 | tee log

[[ $(grep -c '^100000 values in 16 bins: right$' log) == 3 ]]
grep -q '^hetc: launch emu:0 main.c' log
grep -q '^//:conformance_test .*PASSED' log
grep -q '^spmv: .* equal to the serial answer$' log
