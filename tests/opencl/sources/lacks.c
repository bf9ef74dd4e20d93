// With one of these macros, a kernel needs what OpenCL does not have.
#include <math.h>

int main(int count, char** arguments) {
  float x = count;
  __int128 wide = count;
#line 100
#pragma acc serial copy(x, wide)
  {
#ifdef BESSEL
    x = j0(x);
#elifdef HALF
    x = (_Float16)x;
#elifdef WIDE_ATOMIC
    __sync_fetch_and_add(&wide, 1);
#endif
  }
  return x > 9;
}
