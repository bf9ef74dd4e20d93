// The arithmetic instructions of PTX, named after their opcodes and modifiers. Integers come
// extended to 64 bits, with their width and sign; floating-point numbers come as doubles.

#include <cmath>

#include "plugins/targets/emu/translate/library/export.h"

namespace hetc::emu_library {

HETC_EXPORT(double, rounded_integer)(double x, Rounding rounding);
HETC_EXPORT(uint32_t, nvvm_prmt)(uint32_t low, uint32_t high, uint32_t selectors);

namespace {

using Word = uint64_t;

Word LowBits(Word count) { return count < 64 ? (Word{1} << count) - 1 : ~Word{0}; }

__int128 Number(Word a, bool is_signed) {
  return is_signed ? __int128{static_cast<int64_t>(a)} : __int128{a};
}

Word ShiftRight(Word a, uint32_t count, bool is_signed) {
  return Number(a, is_signed) >> (count < 64 ? count : 64);
}

Word Extract(Word a, uint8_t first, uint8_t count, bool is_signed) {
  if (count == 0) return 0;
  const Word field = ShiftRight(a, first, is_signed) & LowBits(count);
  return is_signed && count < 64 && field >> (count - 1) != 0 ? field | ~LowBits(count) : field;
}

Word Funnel(Word low, Word high, uint32_t count) {
  return (high << 32 | (low & UINT32_MAX)) >> count;
}
uint32_t Clamp(uint32_t count) { return count < 32 ? count : 32; }

Word DotOfBytes(Word a, Word b, bool is_signed) {
  Word sum = 0;
  for (int i = 0; i < 32; i += 8) sum += Extract(a, i, 8, is_signed) * Extract(b, i, 8, is_signed);
  return sum;
}

Word LookUp(Word a, Word b, Word c, Word table) {
  Word result = 0;
  for (int row = 0; row < 8; ++row) {
    if ((table >> row & 1) == 0) continue;
    result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

double PowerOfTwo(int64_t exponent) { return std::bit_cast<double>((exponent + 1023) << 52); }

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

#define HETC_INTEGER(name, value, ...)                                                \
  HETC_EXPORT(Word, ptx_integer_##name)(__VA_ARGS__, uint32_t bits, bool is_signed) { \
    return value;                                                                     \
  }
#define HETC_INTEGER_1(name, value) HETC_INTEGER(name, value, Word a)
#define HETC_INTEGER_2(name, value) HETC_INTEGER(name, value, Word a, Word b)
#define HETC_INTEGER_3(name, value) HETC_INTEGER(name, value, Word a, Word b, Word c)
#define HETC_INTEGER_4(name, value) HETC_INTEGER(name, value, Word a, Word b, Word c, Word d)

HETC_INTEGER_1(not, ~a)
HETC_INTEGER_1(neg, -a)
HETC_INTEGER_1(abs, Number(a, true) < 0 ? -a : a)
HETC_INTEGER_1(popc, std::popcount(a))
HETC_INTEGER_1(clz, bits - std::bit_width(a))
HETC_INTEGER_1(brev, __builtin_bitreverse64(a) >> (64 - bits))
HETC_INTEGER_1(bfind, Word{0} + std::bit_width(Number(a, is_signed) < 0 ? ~a : a) - 1)
HETC_INTEGER_2(add, a + b)
HETC_INTEGER_2(sub, a - b)
HETC_INTEGER_2(mul_lo, (a * b))
HETC_INTEGER_2(mul_wide, (a * b))
HETC_INTEGER_2(mul_hi,
               static_cast<unsigned __int128>(Number(a, is_signed)) * Number(b, is_signed) >> bits)
HETC_INTEGER_2(and, (a & b))
HETC_INTEGER_2(or, a | b)
HETC_INTEGER_2(xor, a ^ b)
HETC_INTEGER_2(shl, static_cast<uint32_t>(b) < 64 ? a << static_cast<uint32_t>(b) : 0)
HETC_INTEGER_2(shr, ShiftRight(a, b, is_signed))
HETC_INTEGER_2(bmsk_clamp, LowBits(b) << Clamp(a))
HETC_INTEGER_2(eq, a == b)
HETC_INTEGER_2(ne, a != b)
HETC_INTEGER_2(lt, Number(a, is_signed) < Number(b, is_signed))
HETC_INTEGER_2(le, Number(a, is_signed) <= Number(b, is_signed))
HETC_INTEGER_2(gt, Number(a, is_signed) > Number(b, is_signed))
HETC_INTEGER_2(ge, Number(a, is_signed) >= Number(b, is_signed))
HETC_INTEGER_2(min, Number(a, is_signed) < Number(b, is_signed) ? a : b)
HETC_INTEGER_2(max, Number(a, is_signed) > Number(b, is_signed) ? a : b)
HETC_INTEGER_3(mad_lo, (a * b + c))
HETC_INTEGER_3(bfe, Extract(a, b, c, is_signed))
HETC_INTEGER_3(prmt, emu_nvvm_prmt(a, b, c))
HETC_INTEGER_3(dp4a, DotOfBytes(a, b, is_signed) + c)
HETC_INTEGER_3(shf_r_wrap, Funnel(a, b, c & 31))
HETC_INTEGER_3(shf_r_clamp, Funnel(a, b, Clamp(c)))
HETC_INTEGER_3(shf_l_wrap, Funnel(a, b, 32 - (c & 31)))
HETC_INTEGER_3(shf_l_clamp, Funnel(a, b, 32 - Clamp(c)))
HETC_INTEGER_4(lop3, LookUp(a, b, c, d))
HETC_INTEGER_4(bfi, (c & 255) < 64 ? b ^ ((a ^ b >> (c & 255)) & LowBits(d & 255)) << (c & 255) : b)

#define HETC_REAL(name, value, ...) \
  HETC_EXPORT(double, ptx_real_##name)(__VA_ARGS__) { return value; }
#define HETC_REAL_1(name, value) HETC_REAL(name, value, double a)
#define HETC_REAL_2(name, value) HETC_REAL(name, value, double a, double b)

HETC_REAL_1(neg, -a)
HETC_REAL_1(abs, __builtin_fabs(a))
HETC_REAL_1(rcp, 1 / a)
HETC_REAL_1(sqrt, __builtin_sqrt(a))
HETC_REAL_1(rsqrt, 1 / __builtin_sqrt(a))
HETC_REAL_1(ex2, std::exp2(a))
HETC_REAL_1(lg2, std::log2(a))
HETC_REAL_1(sin, std::sin(a))
HETC_REAL_1(cos, std::cos(a))
HETC_REAL_1(tanh, std::tanh(a))
HETC_REAL_1(sat, a > 0 ? (a < 1 ? a : 1) : 0)
HETC_REAL_1(relu, a < 0 ? 0 : a)
HETC_REAL_2(add, a + b)
HETC_REAL_2(sub, a - b)
HETC_REAL_2(mul, (a * b))
HETC_REAL_2(div, a / b)
HETC_REAL_2(min, __builtin_fmin(a, b))
HETC_REAL_2(max, __builtin_fmax(a, b))
HETC_REAL_2(min_NaN, __builtin_isunordered(a, b) ? NAN : __builtin_fmin(a, b))
HETC_REAL_2(max_NaN, __builtin_isunordered(a, b) ? NAN : __builtin_fmax(a, b))
HETC_REAL(fma, __builtin_fma(a, b, c), double a, double b, double c)

// A comparison, and the one that is also true of NaNs.
#define HETC_COMPARISON(name, unordered_name, value)                       \
  HETC_EXPORT(bool, ptx_real_##name)(double a, double b) { return value; } \
  HETC_EXPORT(bool, ptx_real_##unordered_name)(double a, double b) {       \
    return (value) || __builtin_isunordered(a, b);                         \
  }
HETC_COMPARISON(eq, equ, a == b)
HETC_COMPARISON(ne, neu, __builtin_islessgreater(a, b))
HETC_COMPARISON(lt, ltu, a < b)
HETC_COMPARISON(le, leu, a <= b)
HETC_COMPARISON(gt, gtu, a > b)
HETC_COMPARISON(ge, geu, a >= b)
HETC_EXPORT(bool, ptx_real_nan)(double a, double b) { return __builtin_isunordered(a, b); }
HETC_EXPORT(bool, ptx_real_num)(double a, double b) { return !__builtin_isunordered(a, b); }

// NOLINTEND(bugprone-macro-parentheses)

// These two are for formats of `bits` bits, `fraction_bits` of them after the point, up to float.
HETC_EXPORT(double, ptx_widen)(Word a, int32_t bits, int32_t fraction_bits) {
  const Word top = LowBits(bits - 1 - fraction_bits);
  const Word exponent = a >> fraction_bits & top;
  const Word fraction = a & LowBits(fraction_bits);
  const Word normal = exponent != 0;
  double size = static_cast<int64_t>(fraction | normal << fraction_bits) *
                PowerOfTwo(exponent + 1 - normal - top / 2 - fraction_bits);
  if (exponent == top) size = fraction != 0 ? NAN : HUGE_VAL;
  return (a >> (bits - 1) & 1) != 0 ? -size : size;
}

HETC_EXPORT(Word, ptx_narrow)(double a, int32_t bits, int32_t fraction_bits, Rounding rounding) {
  if (a != a) return LowBits(bits - 1);
  const int64_t top = LowBits(bits - 1 - fraction_bits);
  const int64_t infinity = top << fraction_bits;
  const Word sign = Word{__builtin_signbit(a) != 0} << (bits - 1);
  if (__builtin_isinf(a)) return sign | infinity;
  const int64_t least = 1 - top / 2;
  int64_t exponent = (std::bit_cast<int64_t>(a) >> 52 & 2047) - 1023;
  if (exponent < least) exponent = least;
  // A carry out of the fraction raises the exponent, as it should.
  const double units = emu_rounded_integer(a * PowerOfTwo(fraction_bits - exponent), rounding);
  const int64_t size =
      ((exponent - least) << fraction_bits) + static_cast<int64_t>(__builtin_fabs(units));
  if (size < infinity) return sign | size;
  const bool overflows = rounding == kToNearest || rounding == (sign != 0 ? kDownward : kUpward);
  return sign | (overflows ? infinity : infinity - 1);
}

// An address in shared memory may have lost its upper half.
HETC_EXPORT(void*, ptx_shared_address)(uint32_t address) {
  char* shared = static_cast<char*>(Place().xy.shared);
  return shared + static_cast<int32_t>(address - reinterpret_cast<uintptr_t>(shared));
}

}  // namespace hetc::emu_library
