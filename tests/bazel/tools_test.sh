#!/usr/bin/env bash
# Runs the programs of examples/bazel.

set -euxo pipefail
cd examples/bazel

[[ $(./length) == 'length 13' ]]
[[ $(./count_devices) == 'host devices: 1' ]]
[[ $(./describe_plugin) == 'cpu: all cores'* ]]

touch "$TEST_TMPDIR/a.c"
[[ $(./print_actions -fopenacc --offload-arch=emu "$TEST_TMPDIR/a.c") == *device-link*emu* ]]
[[ $(./print_actions --offload-arch=emo "$TEST_TMPDIR/a.c" 2>&1 || true) == *"did you mean 'emu'"* ]]

lowered=$(./lower_openacc <<'END'
llvm.func @count(%n: i64) {
  %0 = llvm.mlir.constant(0 : i64) : i64
  %1 = llvm.mlir.constant(1 : i64) : i64
  acc.loop gang control(%i : i64) = (%0 : i64) to (%n : i64) step (%1 : i64) {
    acc.yield
  } attributes {independent = [#acc.device_type<none>]}
  llvm.return
}
END
)
[[ $lowered == *'llvm.call @hetc.loop.begin'* && $lowered != *acc.loop* ]]

remarks=$(./schedule_loops <<'END'
define void @triple(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds double, ptr %a, i64 %i
  %old = load double, ptr %at
  %new = fmul double %old, 3.0
  store double %new, ptr %at
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
END
)
[[ $remarks == parallel* ]]
