// A kernel's math functions are within 4 units in the last place, and an element's value does not
// depend on its place in a vector, or on which thread has it.

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { kCount = 20011, kShift = 5 };

static int failures = 0;

#define CHECK(type, suffix, digits, name, ...)                                            \
  {                                                                                       \
    static type in[kCount], out[kCount], shifted[kCount];                                 \
    for (int i = 0; i < kCount; i++) in[i] = (type)(0.01 + 0.98 * i / kCount);            \
    _Pragma("acc parallel loop") for (int i = 0; i < kCount; i++) {                       \
      const type x = in[i];                                                               \
      out[i] = name##suffix(__VA_ARGS__);                                                 \
    }                                                                                     \
    _Pragma("acc parallel loop") for (int i = kShift; i < kCount; i++) {                  \
      const type x = in[i];                                                               \
      shifted[i - kShift] = i % 3 != 0 ? name##suffix(__VA_ARGS__) : out[i];              \
    }                                                                                     \
    int wrong = memcmp(out + kShift, shifted, (kCount - kShift) * sizeof(type)) != 0;     \
    for (int i = 0; i < kCount; i++) {                                                    \
      const type x = in[i];                                                               \
      const long double exact = name##l(__VA_ARGS__);                                     \
      wrong |= !(fabsl(out[i] - exact) <= 4 * ldexpl(1, ilogbl(exact) - ((digits) - 1))); \
    }                                                                                     \
    if (wrong) printf("%s is wrong\n", #name #suffix);                                    \
    failures += wrong;                                                                    \
  }
#define CHECK_BOTH(...) CHECK(double, , 53, __VA_ARGS__) CHECK(float, f, 24, __VA_ARGS__)

int main(void) {
  CHECK_BOTH(exp, 40 * (x - 1))
  CHECK_BOTH(log, x)
  CHECK_BOTH(sin, 100 * x)
  CHECK_BOTH(tanh, x)
  CHECK_BOTH(erfc, x)
  CHECK_BOTH(pow, x, 1 + x)
  CHECK_BOTH(pow, x, 2)
  CHECK_BOTH(atan2, x, 1 - x)
  CHECK_BOTH(fmod, 9, x + 1)
  CHECK_BOTH(ldexp, x, 3)
  return failures != 0;
}
