// Kernels with all that they may ask of the C library and of the stack.
#define _GNU_SOURCE
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// clang-format off
#define EVERY_FUNCTION(T, f)                                                                       \
  T Every##T(T x, T y, int* n, T* out) {                                                           \
    sincos##f(x, out, out + 1);                                                                    \
    return acos##f(x) + acosh##f(x) + asin##f(x) + asinh##f(x) + atan##f(x) + atan2##f(x, y) +     \
        atanh##f(x) + cbrt##f(x) + ceil##f(x) + copysign##f(x, y) + cos##f(y) + cosh##f(x) +       \
        erf##f(x) + erfc##f(x) + exp##f(x) + exp10##f(x) + exp2##f(x) + expm1##f(x) + fabs##f(x) + \
        fdim##f(x, y) + floor##f(x) + fma##f(x, y, x) + fmax##f(x, y) + fmin##f(x, y) +            \
        fmod##f(x, y) + frexp##f(x, n) + hypot##f(x, y) + ilogb##f(x) + j0##f(x) + j1##f(x) +      \
        jn##f(*n, x) + ldexp##f(x, *n) + lgamma##f(x) + llrint##f(x) + llround##f(x) + log##f(x) + \
        log10##f(x) + log1p##f(x) + log2##f(x) + logb##f(x) + lrint##f(y) + lround##f(y) +         \
        modf##f(x, out + 2) + nearbyint##f(x) + nextafter##f(x, y) + pow##f(x, y) +                \
        remainder##f(x, y) + remquo##f(x, y, n + 1) + rint##f(x) + round##f(x) +                   \
        scalbn##f(y, *n) + sin##f(y) + sinh##f(x) + sqrt##f(x) + tan##f(x) + tanh##f(x) +          \
        tgamma##f(x) + trunc##f(x) + y0##f(x) + y1##f(x) + yn##f(*n, x);                           \
  }
// clang-format on
EVERY_FUNCTION(double, )
EVERY_FUNCTION(float, f)

struct Wide {
  char tag;
  __int128 parts[3];
};

#pragma acc routine seq
struct Wide Descend(struct Wide wide, int depth) {
  if (depth <= 0) return wide;
  int trail[depth];
  for (int i = 0; i < depth; ++i) trail[i] = i;
  wide.parts[depth % 3] += 1;
  const struct Wide lower = Descend(wide, trail[depth - 1]);
  wide.parts[0] += lower.parts[0];
  return wide;
}

int main(int argc, char** argv) {
  double doubles[4] = {0.5, 0.25};
  float floats[4] = {0.5F, 0.25F};
  int counts[2] = {2, argc};
#pragma acc serial
  {
    doubles[3] = Everydouble(doubles[0], doubles[1], counts, doubles);
    floats[3] = Everyfloat(floats[0], floats[1], counts, floats);
  }
#pragma acc serial
  {
    struct Wide* wide = malloc(sizeof *wide);
    assert(wide != NULL && argc == 1);
    *wide = Descend((struct Wide){'w'}, argc + 1);
    printf("%s %c %d %g\n", "descended", wide->tag, (int)wide->parts[0], doubles[0]);
    free(wide);
  }
}
