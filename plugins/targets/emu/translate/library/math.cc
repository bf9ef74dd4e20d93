// The functions of libdevice and OCML that the C library lacks, under libdevice's names. One that
// has only a double form serves floats and halves too.

#include <cfenv>
#include <cmath>
#include <limits>

#include "plugins/targets/emu/translate/library/export.h"

namespace hetc::emu_library {
namespace {

// Newton's method, on the logarithm where erfc is small, from a guess that is right to 1%.
double InverseErfc(double y, double one_minus_y) {
  if (y > 1) return -InverseErfc(2 - y, -one_minus_y);
  if (!(y > 0)) return y == 0 ? HUGE_VAL : NAN;
  const bool is_tail = y < 0.5;
  const double log = is_tail ? std::log(y * (2 - y)) : std::log1p(-one_minus_y * one_minus_y);
  const double middle = 2 / (M_PI * 0.147) + log / 2;
  double x = is_tail ? std::sqrt(std::sqrt(middle * middle - log / 0.147) - middle) : one_minus_y;
  for (int i = 0; i < 6; ++i) {
    const double slope = M_2_SQRTPI * std::exp(-x * x);
    const double tail = std::erfc(x);
    if (tail == 0) break;
    x += is_tail ? std::log(tail / y) * (tail / slope) : (one_minus_y - std::erf(x)) / slope;
  }
  return x;
}

double ModifiedBessel(int order, double x) {
  double term = order == 0 ? 1 : x / 2;
  double sum = term;
  for (int k = 1; k < 2000 && std::fabs(term) > std::fabs(sum) * 1e-18; ++k) {
    term *= x * x / 4 / (k * (k + order));
    sum += term;
  }
  return sum;
}

template <typename T>
double Length(int count, const T* items) {
  double length = 0;
  for (int i = 0; i < count; ++i) length = std::hypot(length, double{items[i]});
  return length;
}

// Volatile keeps the operation between the two calls.
template <typename Result, typename Operation, typename... T>
Result InMode(Rounding rounding, Operation operation, volatile const T&... operands) {
  constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  const int outer = std::fegetround();
  std::fesetround(kModes[rounding]);
  const volatile Result result = operation(operands...);
  std::fesetround(outer);
  return result;
}

template <typename Result, typename Operation, typename... T>
Result Rounded(Rounding rounding, Operation operation, T... operands) {
  if (rounding == kToNearest) return operation(operands...);
  return InMode<Result>(rounding, operation, operands...);
}

template <typename Integer>
Integer Saturate(double x) {
  using Limits = std::numeric_limits<Integer>;
  if (x != x) return 0;
  if (x <= static_cast<double>(Limits::min())) return Limits::min();
  return x >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<Integer>(x);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

#define HETC_MATH(result, name, parameters, ...) \
  HETC_EXPORT(result, math_##name) parameters { return __VA_ARGS__; }

HETC_EXPORT(double, math_sinpi)(double x) {
  const double r = std::remainder(x, 2.0);
  return std::sin(M_PI * (std::fabs(r) > 0.5 ? std::copysign(1.0, r) - r : r));
}
HETC_MATH(double, cospi, (double x), std::sin(M_PI * (0.5 - std::fabs(std::remainder(x, 2.0)))))

HETC_EXPORT(double, math_erfcx)(double x) {
  if (x < 25) return std::exp(x * x) * std::exp(std::fma(x, x, -(x * x))) * std::erfc(x);
  double series = 1;
  for (int k = 8; k > 0; --k) series = 1 - series * (2 * k - 1) / (2 * x * x);
  return series * M_2_SQRTPI / 2 / x;
}
HETC_MATH(double, erfcinv, (double y), InverseErfc(y, 1 - y))
HETC_MATH(double, erfinv, (double x), std::copysign(InverseErfc(1 - std::fabs(x), std::fabs(x)), x))
HETC_MATH(double, normcdf, (double x), std::erfc(-x* M_SQRT1_2) / 2)
HETC_MATH(double, normcdfinv, (double p), -M_SQRT2* emu_math_erfcinv(2 * p))
HETC_MATH(double, cyl_bessel_i0, (double x), ModifiedBessel(0, x))
HETC_MATH(double, cyl_bessel_i1, (double x), ModifiedBessel(1, x))

HETC_MATH(double, rcp, (double x), 1 / x)
HETC_MATH(double, rsqrt, (double x), 1 / __builtin_sqrt(x))
HETC_MATH(float, rsqrtf, (float x), 1 / __builtin_sqrtf(x))
HETC_MATH(double, rcbrt, (double x), 1 / std::cbrt(x))
HETC_MATH(double, rhypot, (double x, double y), 1 / std::hypot(x, y))
HETC_MATH(double, powi, (double x, int32_t n), std::pow(x, static_cast<double>(n)))
HETC_MATH(double, norm3d, (double x, double y, double z), std::hypot(std::hypot(x, y), z))
HETC_MATH(double, rnorm3d, (double x, double y, double z), 1 / emu_math_norm3d(x, y, z))
HETC_MATH(double, norm4d, (double x, double y, double z, double w),
          std::hypot(emu_math_norm3d(x, y, z), w))
HETC_MATH(double, rnorm4d, (double x, double y, double z, double w),
          1 / emu_math_norm4d(x, y, z, w))
HETC_MATH(float, fdividef, (float x, float y), x / y)
HETC_MATH(float, saturatef, (float x), x > 0 ? (x < 1 ? x : 1) : 0)
HETC_MATH(bool, isnan, (double x), __builtin_isnan(x))
HETC_MATH(bool, isinf, (double x), __builtin_isinf(x))
HETC_MATH(bool, isfinite, (double x), __builtin_isfinite(x))
HETC_MATH(bool, signbit, (double x), __builtin_signbit(x))

// Those with pointers, which cannot be converted.
#define HETC_MATH_OF_TYPE(T, f, bits)                                               \
  HETC_MATH(T, nan##f, (const char*), NAN)                                          \
  HETC_MATH(T, norm##f, (int32_t count, const T* items), Length(count, items))      \
  HETC_MATH(T, rnorm##f, (int32_t count, const T* items), 1 / Length(count, items)) \
  HETC_EXPORT(void, math_sincospi##f)(T x, T * sine, T * cosine) {                  \
    *sine = emu_math_sinpi(x);                                                      \
    *cosine = emu_math_cospi(x);                                                    \
  }                                                                                 \
  HETC_EXPORT(T, ocml_sincospi_f##bits)(T x, T * cosine) {                          \
    *cosine = emu_math_cospi(x);                                                    \
    return emu_math_sinpi(x);                                                       \
  }                                                                                 \
  HETC_EXPORT(T, ocml_sincos_f##bits)(T x, T * cosine) {                            \
    *cosine = std::cos(x);                                                          \
    return std::sin(x);                                                             \
  }
HETC_MATH_OF_TYPE(float, f, 32)
HETC_MATH_OF_TYPE(double, , 64)

HETC_MATH(int32_t, float_as_int, (float x), std::bit_cast<int32_t>(x))
HETC_MATH(int32_t, float_as_uint, (float x), std::bit_cast<int32_t>(x))
HETC_MATH(float, int_as_float, (int32_t x), std::bit_cast<float>(x))
HETC_MATH(float, uint_as_float, (int32_t x), std::bit_cast<float>(x))
HETC_MATH(int64_t, double_as_longlong, (double x), std::bit_cast<int64_t>(x))
HETC_MATH(double, longlong_as_double, (int64_t x), std::bit_cast<double>(x))
HETC_MATH(int32_t, double2hiint, (double x), std::bit_cast<int64_t>(x) >> 32)
HETC_MATH(int32_t, double2loint, (double x), std::bit_cast<int64_t>(x))
HETC_MATH(double, hiloint2double, (uint32_t high, uint32_t low),
          std::bit_cast<double>(uint64_t{high} << 32 | low))

// ---- Those whose last parameter is the rounding of their name's suffix --------------------------

HETC_EXPORT(double, rounded_integer)(double x, Rounding rounding) {
  if (rounding == kToNearest) return __builtin_rint(x);
  if (rounding == kTowardZero) return __builtin_trunc(x);
  return rounding == kUpward ? __builtin_ceil(x) : __builtin_floor(x);
}

#define HETC_ROUNDED_1(Result, name, T, value)                                    \
  HETC_EXPORT(Result, rounded_##name)(T first, Rounding rounding) {               \
    return Rounded<Result>(rounding, [](T a) -> Result { return value; }, first); \
  }
#define HETC_ROUNDED_2(T, name, value)                                          \
  HETC_EXPORT(T, rounded_##name)(T first, T second, Rounding rounding) {        \
    return Rounded<T>(rounding, [](T a, T b) { return value; }, first, second); \
  }
#define HETC_CONVERSIONS(T, Integer, name)                             \
  HETC_ROUNDED_1(T, name##2##T, Integer, a)                            \
  HETC_EXPORT(Integer, rounded_##T##2##name)(T x, Rounding rounding) { \
    return Saturate<Integer>(emu_rounded_integer(x, rounding));        \
  }
#define HETC_ROUNDED_OF_TYPE(T, letter, fused)                                             \
  HETC_ROUNDED_2(T, letter##add, a + b)                                                    \
  HETC_ROUNDED_2(T, letter##sub, a - b)                                                    \
  HETC_ROUNDED_2(T, letter##mul, (a * b))                                                  \
  HETC_ROUNDED_2(T, letter##div, a / b)                                                    \
  HETC_ROUNDED_1(T, letter##rcp, T, 1 / a)                                                 \
  HETC_ROUNDED_1(T, letter##sqrt, T, std::sqrt(a))                                         \
  HETC_EXPORT(T, rounded_##fused)(T x, T y, T z, Rounding rounding) {                      \
    return Rounded<T>(rounding, [](T a, T b, T c) { return std::fma(a, b, c); }, x, y, z); \
  }                                                                                        \
  HETC_CONVERSIONS(T, int32_t, int)                                                        \
  HETC_CONVERSIONS(T, uint32_t, uint)                                                      \
  HETC_CONVERSIONS(T, int64_t, ll)                                                         \
  HETC_CONVERSIONS(T, uint64_t, ull)
HETC_ROUNDED_OF_TYPE(float, f, fmaf)
HETC_ROUNDED_OF_TYPE(double, d, fma)
HETC_ROUNDED_1(float, double2float, double, a)
HETC_ROUNDED_1(float, frsqrt, float, 1 / std::sqrt(double{a}))

// ---- Integers -----------------------------------------------------------------------------------

HETC_MATH(uint32_t, abs, (int32_t x), x < 0 ? 0U - x : x)
HETC_MATH(uint64_t, llabs, (int64_t x), x < 0 ? uint64_t{0} - x : x)
HETC_MATH(uint32_t, brev, (uint32_t x), __builtin_bitreverse32(x))
HETC_MATH(uint64_t, brevll, (uint64_t x), __builtin_bitreverse64(x))
HETC_MATH(int32_t, clz, (uint32_t x), std::countl_zero(x))
HETC_MATH(int32_t, clzll, (uint64_t x), std::countl_zero(x))
HETC_MATH(int32_t, popc, (uint32_t x), std::popcount(x))
HETC_MATH(int32_t, popcll, (uint64_t x), std::popcount(x))
HETC_MATH(int32_t, ffs, (int32_t x), __builtin_ffs(x))
HETC_MATH(int32_t, ffsll, (int64_t x), __builtin_ffsll(x))
HETC_MATH(int64_t, mul64hi, (int64_t a, int64_t b), static_cast<__int128>(a) * b >> 64)
HETC_MATH(uint64_t, umul64hi, (uint64_t a, uint64_t b), static_cast<unsigned __int128>(a) * b >> 64)

#define HETC_INTEGERS(u, T, Wide)                                       \
  HETC_MATH(T, u##min, (T a, T b), a < b ? a : b)                       \
  HETC_MATH(T, u##max, (T a, T b), a > b ? a : b)                       \
  HETC_MATH(Wide, u##llmin, (Wide a, Wide b), a < b ? a : b)            \
  HETC_MATH(Wide, u##llmax, (Wide a, Wide b), a > b ? a : b)            \
  HETC_MATH(T, u##mulhi, (T a, T b), Wide{a} * b >> 32)                 \
  HETC_MATH(T, u##mul24, (T a, T b), Wide{a << 8 >> 8} * (b << 8 >> 8)) \
  HETC_MATH(T, u##hadd, (T a, T b), (Wide{a} + b) >> 1)                 \
  HETC_MATH(T, u##rhadd, (T a, T b), (Wide{a} + b + 1) >> 1)            \
  HETC_MATH(T, u##sad, (T a, T b, T sum), (a > b ? Wide{a} - b : Wide{b} - a) + sum)
HETC_INTEGERS(, int32_t, int64_t)
HETC_INTEGERS(u, uint32_t, uint64_t)

// With `selectors` of 8 and up, a byte is the sign of the chosen one.
HETC_EXPORT(uint32_t, nvvm_prmt)(uint32_t low, uint32_t high, uint32_t selectors) {
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const auto byte = static_cast<int8_t>((uint64_t{high} << 32 | low) >> (selectors & 7) * 8);
    result |= uint32_t{static_cast<uint8_t>((selectors & 8) != 0 ? byte >> 7 : byte)} << i * 8;
  }
  return result;
}
HETC_MATH(uint32_t, byte_perm, (uint32_t low, uint32_t high, uint32_t selectors),
          emu_nvvm_prmt(low, high, selectors & 0x7777))

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace hetc::emu_library
