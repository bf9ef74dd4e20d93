# shellcheck shell=bash
# The options of other compilers have their meaning there, or are refused.

test_devices() {
  prints '"--offload-arch=sm_80,sm_90"' hetc -acc -gpu=cc80,cc90 -c main.c -###
  prints '"--offload-arch=sm_90,cpu"' hetc -ta=tesla:cc90,multicore -c main.c -###
  prints '"--offload-arch=cpu"' hetc -target=multicore -acc -c main.c -###
  HETC_TRACE=1 prints 'launch host' hetc -fopenacc -foffload=disable --run main.c fill.c twice.c
  prints '_OPENMP' hetc -mp -dM -E twice.c
}

test_fortran() {
  cat >kinds.f <<'END'
#ifdef WIDE
      print *, kind(1.0), kind(1d0), kind(1),                                 len('a\n')
#endif
      end
END
  prints '^ *8 8 8 2$' hetfort -Mpreprocess -DWIDE -r8 -i8 -Mextend -Mnobackslash --run kinds.f
  mkdir 'my modules'
  is_quiet hetfort -c -module 'my modules' numbers.f90
  exists 'my modules/numbers.mod'
  is_quiet hetfort -fsyntax-only -module 'my modules' program.f90
}

test_gfortran() {
  local flags=(-Og -ggdb -pipe -Wall -Wextra -Wno-unused-dummy-argument -Werror -std=legacy -mavx2
    -ffree-line-length-none -fallow-argument-mismatch -fno-strict-aliasing -isystem . -J .)
  is_quiet hetfort "${flags[@]}" -c numbers.f90
  prints '"\+avx2"' hetfort "${flags[@]}" -c numbers.f90 -###
  is_quiet hetfort "${flags[@]}" -shared numbers.o -o libnumbers.so
  # In one command, each language gets its own.
  prints '"-cc1".*"-Os"' hetc -Os -c twice.c numbers.f90 -###
  prints '"-fc1".*"-O2"' hetc -Os -c twice.c numbers.f90 -###
}

test_ieee_arithmetic() {
  echo 'double f(double a, double b, double c) { return a * b + c; }' >f.c
  prints 'fmuladd' hetc -fast -S -emit-llvm f.c -o -
  prints 'fadd double' hetc -fast -Mfprelaxed -Kieee -S -emit-llvm f.c -o -
}

test_default_sizes() {
  cat >sizes.c <<'END'
int main(void) {
  int a[1000], runs = 0;
#pragma acc parallel loop
  for (int i = 0; i < 1000; ++i) a[i] = i;
#pragma acc parallel loop num_gangs(3) vector_length(96)
  for (int i = 0; i < 1000; ++i) a[i] += i;
#pragma acc parallel reduction(+ : runs)
  ++runs;
  return runs != 1 || a[999] != 1998;
}
END
  is_quiet hetc -fopenacc --offload-arch=cpu,emu -fopenacc-dim=7::64 sizes.c
  export HETC_TRACE=1
  ACC_DEVICE_TYPE=emu prints 'sizes.c:3 .*gangs=7,.*lanes=64' ./a.out
  ACC_DEVICE_TYPE=emu prints 'sizes.c:5 .*gangs=3,.*lanes=96' ./a.out
  ACC_DEVICE_TYPE=host prints 'sizes.c:3 .*gangs=1,' ./a.out
  refuses "invalid value '1:x'" hetc -fopenacc -fopenacc-dim=1:x sizes.c
}

test_serial_copies_scalars_on_request() {
  cat >scalar.c <<'END'
int printf(const char*, ...);
int main(void) {
  int sum = 7, next = 0, a[1];
#pragma acc serial
  {
    sum = 0;
    a[next++] = 1;
  }
  printf("sum %d\n", sum);
}
END
  cat >scalar.f90 <<'END'
integer :: sum = 7, next, a(1)
!$acc serial
next = 1
a(next) = 1

sum = 0
!$acc end serial
print '(a, i0)', 'sum ', sum
end
END
  local source flags=(-fopenacc --offload-arch=emu)
  for source in scalar.c scalar.f90; do
    hetc "${flags[@]}" "$source" 2>warnings
    prints "scalar.*:6:.*warning: 'sum' is firstprivate" cat warnings
    prints '^1$' grep -c warning: warnings
    prints 'sum 7' ./a.out
    is_quiet hetc "${flags[@]}" -w -c "$source"
    is_quiet hetc "${flags[@]}" -fopenacc-serial-copy "$source"
    prints 'sum 0' ./a.out
  done
}

test_managed_memory_needs_no_updates() {
  cat >managed.c <<'END'
#include <openacc.h>
#include <stdlib.h>
int main(void) {
  struct { int* at; } list = {calloc(9, sizeof(int))};
  int* a = list.at;
#pragma acc data copyin(a[0 : 9])
  {
    a[4] = 20;
#pragma acc parallel loop
    for (int i = 0; i < 9; ++i) a[i] += 1;
  }
#pragma acc parallel loop present(a[0 : 9])
  for (int i = 0; i < 9; ++i) list.at[i] *= 2;
#pragma acc update self(a[0 : 9])
  void* spare = acc_malloc(9 * sizeof(int));
  acc_map_data(a, spare, 0);
  acc_unmap_data(a);
  acc_free(spare);
  return a[4] != 42 || acc_deviceptr(a) != a;
}
END
  is_quiet hetc -acc -gpu=managed --offload-arch=emu -c managed.c
  is_quiet hetc --run managed.o
}

test_no_option_is_dropped_in_silence() {
  refuses "'-fcheck=all' is not supported" hetfort -fcheck=all -c numbers.f90
  refuses "'-finit-local-zero' is not supported" hetc -finit-local-zero -c twice.c numbers.f90
  refuses "'unified' in '-gpu=unified' is not supported" hetc -acc -gpu=unified -c twice.c
  refuses "unknown argument '-Mnonsense'" hetc -Mnonsense -c twice.c
  prints "warning: '-Mipa=fast' has no effect" hetc -Mipa=fast -Werror -c twice.c
  is_quiet hetc -Mipa=fast -w -c twice.c
}

test_nvcc() {
  needs_plugins cuda nvptx
  echo '__attribute__((global)) void f() {}' >k.cu
  is_quiet hetc -nogpuinc -nogpulib -Wno-unknown-cuda-version --cuda-path=none -arch=sm_80 -rdc=true \
    -Xcompiler -Wall,-fPIC -ptx k.cu
  prints '^\.target sm_80' cat k.ptx
}
