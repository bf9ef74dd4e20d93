// Ordinary C inside compute regions: the math library, complex and long double, aggregates,
// variable-length arrays and directives that come from macros.

#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

#define FUNCTIONS(x, f)                                                                \
  {sin##f(x),     cos##f(x),       tan##f(x),       asin##f(x),        acos##f(x),     \
   atan##f(x),    sinh##f(x),      cosh##f(x),      tanh##f(x),        exp##f(x),      \
   exp2##f(x),    expm1##f(x),     log##f(x),       log2##f(x),        log10##f(x),    \
   log1p##f(x),   sqrt##f(x),      cbrt##f(x),      erf##f(x),         erfc##f(x),     \
   tgamma##f(x),  fabs##f(-x),     ceil##f(x),      floor##f(-x),      round##f(x),    \
   trunc##f(-x),  pow##f(x, 2.5f), atan2##f(x, -2), fma##f(x, x, x),   hypot##f(x, 2), \
   fmod##f(7, x), ldexp##f(x, 3),  fmin##f(x, NAN), copysign##f(x, -1)}
enum { kFunctions = 34 };

static void math_library(int n) {
  double (*twice)[kFunctions] = calloc(n, sizeof *twice);
  float (*single)[kFunctions] = calloc(n, sizeof *single);
#pragma acc parallel loop copyout(twice[0 : n], single[0 : n])
  for (int i = 0; i < n; i++) {
    const float x = (i + 8) / 64.0f;
    const double wide[] = FUNCTIONS(x, );
    const float narrow[] = FUNCTIONS(x, f);
    memcpy(twice[i], wide, sizeof wide);
    memcpy(single[i], narrow, sizeof narrow);
  }
  for (int row = 0; row < n; row++) {
    const double x = (row + 8) / 64.0, expected[] = FUNCTIONS(x, );
    CHECK_EACH_NEAR("2.15.1 double math", kFunctions, twice[row][i], expected[i], 1e-13);
    CHECK_EACH_NEAR("2.15.1 float math", kFunctions, single[row][i], expected[i], 2e-5);
  }
}

static void complex_numbers(int n) {
  double complex* z = NEW(double complex, n);
  float complex* w = NEW(float complex, n);
  const double complex c = 2 + 3 * I;
#pragma acc parallel loop copyout(z[0 : n], w[0 : n])
  for (int i = 0; i < n; i++) {
    const double complex u = i + I;
    z[i] = conj(u * c) / (u + c) + cabs(u) + cexp((double)i * I);
    w[i] = (float complex)u * (float complex)u / (float complex)c;
  }
  CHECK_EACH_NEAR("2.5.1 double complex", n,
                  cabs(z[i] - conj((i + I) * c) / (i + I + c) - hypot(i, 1) - cexp((double)i * I)),
                  0, 1e-12);
  CHECK_EACH_NEAR("2.5.1 float complex", n, cabs(w[i] - (i + I) * (i + I) / c), 0, 1e-3);
}

static void wide_numbers(int n) {
  long double* x = NEW(long double, n);
  __int128* big = NEW(__int128, n);
  const long double tiny = 0x1p-60L;
  for (int i = 0; i < n; i++) x[i] = i % 7 + 1;
#pragma acc parallel loop copy(x[0 : n]) copyout(big[0 : n])
  for (int i = 0; i < n; i++) {
    const long double sum = x[i] + tiny;
    x[i] = sum > x[i] ? fabsl(x[i] - sum) / tiny + sum / 3 * (long)sum + (double)sum : -1;
    big[i] = ((__int128)(i + 1) << 90) / (i + 3);
  }
  CHECK_EACH_NEAR("2.5.1 long double keeps its 64 bits", n, x[i],
                  1 + (i % 7 + 1 + tiny) / 3 * (i % 7 + 1) + (i % 7 + 1), 1e-17L);
  CHECK_EACH("2.5.1 __int128", n, big[i] == ((__int128)(i + 1) << 90) / (i + 3), 1);
}

enum Kind { kEven, kOdd };

typedef struct {
  enum Kind kind : 2;
  unsigned low : 5;
  union {
    float real;
    uint32_t bits;
  };
  char name[7];
  double weights[4];
} Record;

static inline Record reweighted(Record r, double factor) {
  for (int i = 0; i < 4; i++) r.weights[i] = factor * i;
  return r;
}

static void aggregates(int n) {
  Record* records = NEW(Record, n);
#pragma acc parallel loop copyout(records[0 : n])
  for (int i = 0; i < n; i++) {
    static const int primes[4] = {2, 3, 5, 7};
    Record r;
    memset(&r, 0, sizeof r);
    r = (Record){.kind = i % 2 ? kOdd : kEven, .low = i, .real = 1, .name = "cell"};
    r.name[4] = "abc"[i % 3];
    records[i] = reweighted(r, primes[i % 4] + __builtin_popcount(i) + abs(-i));
  }
  CHECK_EACH("2.5.1 bit fields", n, records[i].kind + 2 * records[i].low, i % 2 + 2 * (i % 32));
  CHECK_EACH("2.5.1 a union", n, records[i].bits, 0x3f800000);
  CHECK_EACH("2.5.1 string literals", n, records[i].name[0] + records[i].name[4],
             'c' + 'a' + i % 3);
  CHECK_EACH("2.15.1 structs by value", n, records[i].weights[3],
             3 * ("\2\3\5\7"[i % 4] + __builtin_popcount(i) + i));
}

static void transpose(int rows, int columns, const int from[restrict rows][columns],
                      int to[restrict columns][rows]) {
#pragma acc parallel loop collapse(2) copyin(from[0 : rows]) copyout(to[0 : columns][0 : rows])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) to[j][i] = from[i][j];
}

static void variable_length_arrays(int rows, int columns) {
  int a[rows][columns], b[columns][rows], line[columns];
#pragma acc parallel loop gang private(line)
  for (int i = 0; i < rows; i++) {
#pragma acc loop vector
    for (int j = 0; j < columns; j++) line[j] = i * columns + j;
#pragma acc loop vector
    for (int j = 0; j < (int)(sizeof line / sizeof *line); j++) a[i][j] = line[j];
  }
  transpose(rows, columns, a, b);
  CHECK_EACH("2.6.2, 2.7.1 variable-length arrays", rows * columns, b[i % columns][i / columns], i);
}

#define PRAGMA(text) _Pragma(#text)
#define FOR_ALL(i, n, ...) PRAGMA(acc parallel loop __VA_ARGS__) for (int i = 0; i < (n); i++)
#define LANES 32
#define WHOLE(a) a [0:n]

static void spellings(int n) {
  int *data = ramp(n), *copy = ramp(n), vector = 32, loop = 2;
  FOR_ALL(i, n, copy(data [0:n])) data[i] += 1;
  // clang-format off
  #  pragma   acc parallel /* a comment */ loop vector_length(LANES), \
      copy(WHOLE(data)) // another
  // clang-format on
  for (int i = 0; i < n; i++) data[i] += 1;
#pragma acc parallel loop vector_length(vector) copy(data[n < 0 ? 1 : 0 : n]) copyin(copy[0 : n])
  for (int i = 0; i < n; i++) data[i] += loop * copy[i];
  if (n < 0)
#pragma acc serial copy(data[0 : 1])
    data[0] = -1;
  else
#pragma acc serial copy(data[0 : 1])
    data[0] += 0;
  CHECK_EACH("2.1 macros, comments, and variables named like clauses", n, data[i], 3 * i + 2);
}

static void table_of_math_functions(int n) {
  static double (*const table[])(double) = {sqrt, cos};
  int* a = filled(n, 0);
#pragma acc parallel loop copyout(a[0 : n])
  for (int i = 0; i < n; i++) a[i] = (int)table[i % 2](i % 2 ? 0 : i * i);
  CHECK_EACH("a constant table of library functions", n, a[i], i % 2 ? 1 : i);
}

int main(void) {
  const int n = opaque(53);
  math_library(n);
  table_of_math_functions(n);
  complex_numbers(n);
  wide_numbers(n);
  aggregates(n);
  variable_length_arrays(opaque(7), n);
  spellings(n);
  return failures != 0;
}
