// Does what its argument says. The tests know the lines.
#include <assert.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char** arguments) {
  const char* mode = arguments[1];
  double x[64] = {};
  if (strcmp(mode, "memory") == 0) {
    double* huge = x;
#line 100
#pragma acc enter data create(huge[0 : 1L << 44])
  }
  const int stops = strcmp(mode, "trap") == 0;
  const int prints = strcmp(mode, "print") == 0;
#pragma acc data copy(x)
  {
#line 200
#pragma acc parallel loop gang vector_length(64) async
    for (int i = 0; i < 2; i++) {
      assert(!stops);
#pragma acc loop vector
      for (int j = 0; j < 32; j++) x[32 * i + j] = j / 2.0;
      const char letters[3] = {'a', 'b' + i, 'c'};
      if (prints && i == 1) {
        printf("%*d|%-4s|%.*s|%c|%lx|%.2f|%.1Lf|%%\n", 3, -i, "ok", 2, letters, 'z', 1L << 40, 0.5f,
               2.5L);
      }
    }
#pragma acc serial async
    if (stops) puts("after the trap");
#pragma acc wait
  }
  printf("%g on %s\n", x[63], acc_get_device_type() == acc_device_opencl ? "opencl" : "another");
}
