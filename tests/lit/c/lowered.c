// What the IR of a region keeps, and what it must not claim.
// RUN: hetc -fopenacc --offload-arch=cpu -O2 -g -fno-discard-value-names -S -emit-llvm %s -o - | FileCheck %s
// RUN: hetc -fopenacc --offload-arch=cpu -O0 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=ALIGN
// RUN: hetc -fopenacc --offload-arch=cpu,emu -fsanitize=undefined -fprofile-instr-generate -c %s -o %t.o

// `restrict` lets the loop be vectorised with no test for overlap.
// CHECK-NOT: found.conflict
// CHECK: fadd <{{[0-9]+}} x float> {{.*}} !dbg ![[LINE:[0-9]+]]
// CHECK: ![[LINE]] = !DILocation(line: [[@LINE+3]],
void axpy(int n, float a, float* restrict x, const float* restrict y) {
#pragma acc kernels present(x[0 : n], y[0 : n])
  for (int i = 0; i < n; i++) x[i] += a * y[i];
}

// The array is aligned to 16 bytes, but its private copy only as its elements are.
// ALIGN: store i32 12345, ptr {{.*}}, align 4
void copy(int k, int* result) {
  int scratch[5];
#pragma acc serial private(scratch) copyout(result[0 : 1])
  {
    scratch[0] = 12345;
    *result = scratch[k];
  }
}
