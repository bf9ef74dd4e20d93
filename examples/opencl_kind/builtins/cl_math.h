// Math, common, geometric and relational functions, for float and double. Those of the C library
// are the host's. Part of cl_builtins.h.

// `f` is the C library's suffix for T.
#define CL_LIBM1(T, f, name)                                \
  T __##name##f(T) CL_HOST(name##f) __attribute__((const)); \
  CL_DEFINE1(T, T, name, __##name##f(x))
#define CL_LIBM2(T, f, name)                                   \
  T __##name##f(T, T) CL_HOST(name##f) __attribute__((const)); \
  CL_DEFINE2(T, T, name, __##name##f(x, y))
#define CL_ELEMENTWISE(N, T, name) \
  CL_FUNCTION T##N name(T##N x) { return __builtin_elementwise_##name(x); }

// clang-format off
#define CL_FROM_LIBM(T, f)                                                                  \
  CL_LIBM1(T, f, acos) CL_LIBM1(T, f, acosh) CL_LIBM1(T, f, asin) CL_LIBM1(T, f, asinh)     \
  CL_LIBM1(T, f, atan) CL_LIBM1(T, f, atanh) CL_LIBM1(T, f, cbrt) CL_LIBM1(T, f, cos)       \
  CL_LIBM1(T, f, cosh) CL_LIBM1(T, f, erf) CL_LIBM1(T, f, erfc) CL_LIBM1(T, f, exp)         \
  CL_LIBM1(T, f, exp2) CL_LIBM1(T, f, exp10) CL_LIBM1(T, f, expm1) CL_LIBM1(T, f, lgamma)   \
  CL_LIBM1(T, f, log) CL_LIBM1(T, f, log2) CL_LIBM1(T, f, log10) CL_LIBM1(T, f, log1p)      \
  CL_LIBM1(T, f, logb) CL_LIBM1(T, f, sin) CL_LIBM1(T, f, sinh) CL_LIBM1(T, f, tan)         \
  CL_LIBM1(T, f, tanh) CL_LIBM1(T, f, tgamma) CL_LIBM1(T, f, ceil) CL_LIBM1(T, f, floor)    \
  CL_LIBM1(T, f, rint) CL_LIBM1(T, f, round) CL_LIBM1(T, f, trunc) CL_LIBM1(T, f, fabs)     \
  CL_LIBM2(T, f, atan2) CL_LIBM2(T, f, copysign) CL_LIBM2(T, f, fdim) CL_LIBM2(T, f, fmax)  \
  CL_LIBM2(T, f, fmin) CL_LIBM2(T, f, fmod) CL_LIBM2(T, f, hypot) CL_LIBM2(T, f, nextafter) \
  CL_LIBM2(T, f, pow) CL_LIBM2(T, f, remainder)                                             \
  T __ldexp##f(T, int) CL_HOST(ldexp##f);                                                   \
  T __frexp##f(T, __private int*) CL_HOST(frexp##f);
// clang-format on

// They take one scalar beside vectors, or integers beside reals.
// clang-format off
#define CL_MIXED(N, T)                                                                      \
  CL_FUNCTION T##N fmin(T##N x, T y) { return fmin(x, (T##N)y); }                           \
  CL_FUNCTION T##N fmax(T##N x, T y) { return fmax(x, (T##N)y); }                           \
  CL_FUNCTION T##N mix(T##N x, T##N y, T z) { return mix(x, y, (T##N)z); }                  \
  CL_FUNCTION T##N step(T x, T##N y) { return step((T##N)x, y); }                           \
  CL_FUNCTION T##N smoothstep(T x, T y, T##N z) { return smoothstep((T##N)x, (T##N)y, z); } \
  CL_FUNCTION T##N ldexp(T##N x, int n) CL_EACH(N, T, ldexp(x[i], n))                       \
  CL_FUNCTION T##N ldexp(T##N x, int##N n) CL_EACH(N, T, ldexp(x[i], n[i]))                 \
  CL_FUNCTION T##N pown(T##N x, int##N n) CL_EACH(N, T, pown(x[i], n[i]))
// clang-format on

// They give a second result through a pointer.
#define CL_TWO_RESULTS(SPACE, N, T, below_one)                                                \
  CL_FUNCTION T##N sincos(T##N x, SPACE T##N* c) { return *c = cos(x), sin(x); }              \
  CL_FUNCTION T##N modf(T##N x, SPACE T##N* whole) {                                          \
    return *whole = trunc(x), copysign(isinf(x) ? (T##N)0 : x - trunc(x), x);                 \
  }                                                                                           \
  CL_FUNCTION T##N fract(T##N x, SPACE T##N* whole) {                                         \
    return *whole = floor(x), isinf(x) ? copysign((T##N)0, x) : min(x - floor(x), below_one); \
  }
#define CL_TWO_RESULTS_ANYWHERE(N, T, below_one) CL_SPACES(CL_TWO_RESULTS, N, T, below_one)
#define CL_FREXP(SPACE, T, f)                  \
  CL_FUNCTION T frexp(T x, SPACE int* power) { \
    int exponent;                              \
    x = __frexp##f(x, &exponent);              \
    return *power = exponent, x;               \
  }

// True is 1 for scalars, and all bits of an integer S of the element's size in vectors.
#define CL_TESTS(N, T, R)                                             \
  CL_FUNCTION R##N isequal(T##N x, T##N y) { return x == y; }         \
  CL_FUNCTION R##N isnotequal(T##N x, T##N y) { return x != y; }      \
  CL_FUNCTION R##N isless(T##N x, T##N y) { return x < y; }           \
  CL_FUNCTION R##N islessequal(T##N x, T##N y) { return x <= y; }     \
  CL_FUNCTION R##N isgreater(T##N x, T##N y) { return x > y; }        \
  CL_FUNCTION R##N isgreaterequal(T##N x, T##N y) { return x >= y; }  \
  CL_FUNCTION R##N isnan(T##N x) { return x != x; }                   \
  CL_FUNCTION R##N isinf(T##N x) { return fabs(x) == (T)INFINITY; }   \
  CL_FUNCTION R##N isfinite(T##N x) { return fabs(x) < (T)INFINITY; } \
  CL_FUNCTION R##N signbit(T##N x) { return copysign((T##N)1, x) < (T)0; }

#define CL_GEOMETRY(N, T, sum)                                     \
  CL_FUNCTION T dot(T##N x, T##N y) {                              \
    const T##N p = x * y;                                          \
    return sum;                                                    \
  }                                                                \
  CL_FUNCTION T length(T##N x) { return sqrt(dot(x, x)); }         \
  CL_FUNCTION T distance(T##N x, T##N y) { return length(x - y); } \
  CL_FUNCTION T##N normalize(T##N x) { return length(x) == 0 ? x : x / length(x); }

#define CL_REAL(T, f, S, below_one)                                                             \
  CL_FROM_LIBM(T, f)                                                                            \
  CL_WIDTHS(CL_ELEMENTWISE, T, sqrt)                                                            \
  CL_DEFINE3(T, T, fma, __builtin_elementwise_fma(x, y, z))                                     \
  CL_DEFINE3(T, T, mad, x* y + z)                                                               \
  CL_DEFINE1(T, T, rsqrt, 1 / sqrt(x))                                                          \
  CL_DEFINE2(T, T, powr, x < 0 ? NAN : pow(x, y))                                               \
  CL_DEFINE1(T, T, degrees, x*(T)(180 / M_PI))                                                  \
  CL_DEFINE1(T, T, radians, x*(T)(M_PI / 180))                                                  \
  CL_DEFINE1(T, T, sign, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)                               \
  CL_DEFINE2(T, T, step, y < x ? 0 : 1)                                                         \
  CL_DEFINE3(T, T, mix, x + (y - x) * z)                                                        \
  CL_DEFINE3(T, T, smoothstep, (z = clamp((z - x) / (y - x), (T)0, (T)1), z * z * (3 - 2 * z))) \
  CL_FUNCTION T ldexp(T x, int n) { return __ldexp##f(x, n); }                                  \
  CL_FUNCTION T pown(T x, int n) { return pow((double)x, (double)n); }                          \
  CL_VECTORS(CL_MIXED, T)                                                                       \
  CL_TESTS(, T, int)                                                                            \
  CL_VECTORS(CL_TESTS, T, S)                                                                    \
  CL_WIDTHS(CL_TWO_RESULTS_ANYWHERE, T, below_one)                                              \
  CL_SPACES(CL_FREXP, T, f)                                                                     \
  CL_GEOMETRY(, T, p)                                                                           \
  CL_GEOMETRY(2, T, p.x + p.y)                                                                  \
  CL_GEOMETRY(3, T, p.x + p.y + p.z)                                                            \
  CL_GEOMETRY(4, T, p.x + p.y + p.z + p.w)                                                      \
  CL_FUNCTION T##3 cross(T##3 x, T##3 y) { return x.yzx * y.zxy - x.zxy * y.yzx; }              \
  CL_FUNCTION T##4 cross(T##4 x, T##4 y) { return (T##4)(cross(x.xyz, y.xyz), 0); }

CL_REAL(double, , long, 0x1.fffffffffffffp-1)
CL_REAL(float, f, int, 0x1.fffffep-1f)

// These may be less exact than the plain functions, and are the same here.
#define CL_APPROXIMATE1(name) \
  CL_DEFINE1(float, float, native_##name, name(x)) CL_DEFINE1(float, float, half_##name, name(x))
#define CL_APPROXIMATIONS(prefix)                  \
  CL_DEFINE1(float, float, prefix##_recip, 1 / x)  \
  CL_DEFINE2(float, float, prefix##_divide, x / y) \
  CL_DEFINE2(float, float, prefix##_powr, powr(x, y))
CL_APPROXIMATE1(cos)
CL_APPROXIMATE1(exp)
CL_APPROXIMATE1(exp2)
CL_APPROXIMATE1(exp10)
CL_APPROXIMATE1(log)
CL_APPROXIMATE1(log2)
CL_APPROXIMATE1(log10)
CL_APPROXIMATE1(rsqrt)
CL_APPROXIMATE1(sin)
CL_APPROXIMATE1(sqrt)
CL_APPROXIMATE1(tan)
CL_APPROXIMATIONS(native)
CL_APPROXIMATIONS(half)
#define fast_distance distance
#define fast_length length
#define fast_normalize normalize
