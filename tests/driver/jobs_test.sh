# shellcheck shell=bash
# How jobs run side by side, and what is left when one crashes.

# Each compile waits for a pipe, and the later one's is written first. That ends only if both run.
meet() {
  mkfifo first.h second.h
  printf '#include "first.h"\n#warning first\n' >first.c
  printf '#warning second\n#include "second.h"\n' >second.c
  "$@" 2>log &
  timeout 50 sh -c 'echo >second.h' || fail 'the second job did not start'
  while [[ ! -e second.o ]]; do sleep 0.05; done
  echo >first.h
  wait $!
}

test_messages_come_in_order() {
  meet hetc --offload-jobs=2 -c first.c second.c
  [[ $(grep -o 'warning: [a-z]*' log | xargs) == 'warning: first warning: second' ]]
}

test_a_token_of_make_runs_a_second_job() {
  printf 'all:\n\t+hetc --offload-jobs=2 -c first.c second.c\n' >Makefile
  meet make -j2
  if grep 'make.*token' log; then return 1; fi
}

test_with_no_token_jobs_take_turns() {
  mkfifo tokens first.h
  exec 4<>tokens
  echo '#include "first.h"' >first.c
  echo '#include "written.h"' >second.c
  MAKEFLAGS='-j9 --jobserver-auth=fifo:tokens' hetc --offload-jobs=2 -c first.c second.c &
  exec 3>first.h
  sleep 0.5 # A second job would miss its header by now.
  touch written.h
  exec 3>&-
  wait $!
}

# Sets `report` to the folder of the crash that the command has.
crashes() {
  fails 'hetc: note: this script repeats the failure' "$@"
  report=$(dirname "$TMPDIR"/hetc-crash-*/repeat.sh)
  mv "$report" "../it's moved"
  report=$PWD/"../it's moved"
}

test_a_crash_of_the_compiler() {
  echo 'int from_header = TEXT;' >header.h
  printf '#include "header.h"\n#pragma clang __debug crash\n' >"it's bad.c"
  crashes hetc -fopenacc -c -MD "-DTEXT=sizeof(\"\$(touch x) \`touch y\` '\")" "it's bad.c"
  prints from_header cat "$report/it's bad.c"
  rm header.h "it's bad.c"
  fails 'Stack dump|#0 ' "$report/repeat.sh"
  if grep error: <<<"${message:-}"; then return 1; fi
}

test_a_crash_of_the_linker() {
  cat >ld <<'END'
#!/bin/sh
for word; do case $word in *twice*.o) nm "$word" ;; esac; done
kill -SEGV $$
END
  chmod +x ld
  crashes hetc --ld-path="$PWD/ld" -J.. twice.c numbers.f90
  prints 'int twice' cat "$report/twice.c"
  prints 'module numbers' cat "$report/numbers.f90"
  fails 'T twice' "$report/repeat.sh"
}

test_a_killed_tool_leaves_nothing() {
  printf '#!/bin/sh\necho part | tee a.out >a.out.tmp0123abc\nkill -KILL $$\n' >ld
  chmod +x ld
  refuses "'ld' was ended by a signal: Killed" \
    hetc -fno-crash-diagnostics --ld-path="$PWD/ld" hello.c
}

test_a_job_has_private_files_and_leaves_none_if_killed() {
  mkfifo pipe.h
  echo '#include "pipe.h"' >stuck.c
  local before job
  before=$(ls -A)
  umask 0
  hetc -fopenacc -Minfo -fno-crash-diagnostics -c stuck.c 2>../log &
  exec 3>pipe.h
  [[ $(stat -c %A "$TMPDIR"/*) == drwx------ ]] || fail "$(ls -l "$TMPDIR")"
  job=$(grep -ls "^PPid:.$!\$" /proc/[0-9]*/status | cut -d/ -f3)
  kill -KILL "$job"
  if wait $!; then return 1; fi
  prints 'was ended by a signal: Killed' cat ../log
  [[ $(ls -A) == "$before" ]]
}

test_messages_that_fill_a_pipe() {
  seq -f '#warning %g' 3000 >many.c
  [[ $(hetc -c many.c hello.c 2>&1 | grep -c 'warning: ') == 3000 ]]
}

test_crash_reports_can_be_turned_off_or_placed() {
  echo '#pragma clang __debug crash' >bad.c
  fails crashed hetc -c -fno-crash-diagnostics bad.c
  fails crashed hetc -c -fcrash-diagnostics-dir=../reports bad.c
  exists ../reports/*/bad.c
}

hip=(hetc -x hip -nogpuinc -nogpulib '--offload-arch=gfx90a,gfx942,gfx1100')

test_the_passes_of_a_source_give_each_diagnostic_once() {
  needs_plugins hip amdgpu
  printf '#warning all\n#ifdef __gfx1100__\n#warning last\n#endif\n' >passes.c
  "${hip[@]}" -c passes.c 2>log
  [[ $(grep -o 'warning: [a-z]*' log | xargs) == 'warning: all warning: last' ]]
  echo '#error stop' >bad.c
  refuses stop "${hip[@]}" -c -MD bad.c
}

test_a_crash_of_a_device_pass() {
  needs_plugins hip amdgpu
  printf '#ifdef __HIP_DEVICE_COMPILE__\n#pragma clang __debug llvm_fatal_error\n#endif\n' >bad.c
  crashes "${hip[@]}" -c bad.c
  fails 'error in backend' "$report/repeat.sh"
}

test_a_failure_or_a_signal_after_the_device_passes_leaves_nothing() {
  needs_plugins hip amdgpu
  printf '#ifndef __HIP_DEVICE_COMPILE__\n#include "host.h"\n#endif\n' >late.c
  refuses "'host.h' file not found" "${hip[@]}" -c -MD late.c
  mkfifo host.h
  local before status=0
  before=$(ls -A)
  "${hip[@]}" -c -MD late.c &
  exec 3>host.h
  kill -TERM $!
  wait $! || status=$?
  ((status == 128 + 15))
  [[ $(ls -A) == "$before" ]]
}
