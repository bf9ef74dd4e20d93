# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's.
# Makes each call of a driver fail in turn.

# shellcheck disable=SC2034
tests=${script%/*/*}
# With it, and code for emu, the mocks run kernels.
# shellcheck disable=SC2034
runnable=-Wl,--undefined=hetc_emu_launch

# fail_each_call SETTING COMMAND...: runs the command with the setting SETTING1, SETTING2 and so on,
# while a failure is injected. Each run prints "right" and succeeds, or ends in one error.
fail_each_call() {
  local call=0 errors=0 output=injected: status
  while [[ $output == *injected:* ]]; do
    status=0 call=$((call + 1))
    output=$(env ACC_NUM_CORES=1 "$1$call" "${@:2}" 2>&1) || status=$?
    case $status:$output in
      *wrong* | *error:*error:*) fail "call $call: $output" ;;
      0:*right*) ;;
      1:*error:*) errors=$((errors + 1)) ;;
      *) fail "call $call: status $status: $output" ;;
    esac
  done
  ((status == 0 && errors > 0)) || fail "$errors errors, and then: $output"
  echo "$((call - 1)) calls, of which $errors end in an error: $1 ${*:2}"
}
