// The functions of the C library that the ROCm device libraries have in another form, or not at
// all. It is compiled to bitcode for the host, and joins the kernels before they leave the host.

#include <cstdint>

#include "plugins/targets/amdgpu/library/bessel.h"

#define EXPORT(name) hetc_amd_##name

namespace hetc::amdgpu {
namespace {

template <typename T>
using Global = T [[clang::address_space(1)]];
template <typename T>
using Private = T [[clang::address_space(5)]];

// ROCm's second results go to a thread's own memory, and C's go anywhere.
template <typename Second, typename Function, typename... Operands>
auto WithSecond(Second* second, Function function, Operands... operands) {
  Second own;
  const auto first = function(operands..., (Private<Second>*)&own);
  *second = own;
  return first;
}

}  // namespace

extern "C" {

Global<void>* __ockl_dm_alloc(uint64_t bytes);
void __ockl_dm_dealloc(uint64_t address);

void* EXPORT(malloc)(uint64_t bytes) { return (void*)__ockl_dm_alloc(bytes); }
void EXPORT(free)(void* memory) { __ockl_dm_dealloc(reinterpret_cast<uint64_t>(memory)); }

double __ocml_j0_f64(double x);
double __ocml_j1_f64(double x);
double __ocml_y0_f64(double x);
double __ocml_y1_f64(double x);

#define HETC_ADAPTERS(T, f, bits)                                                                 \
  T __ocml_frexp_##bits(T x, Private<int>* exponent);                                             \
  T __ocml_modf_##bits(T x, Private<T>* whole);                                                   \
  T __ocml_remquo_##bits(T x, T y, Private<int>* quotient);                                       \
  T __ocml_sincos_##bits(T x, Private<T>* cosine);                                                \
  T EXPORT(frexp##f)(T x, int* exponent) { return WithSecond(exponent, __ocml_frexp_##bits, x); } \
  T EXPORT(modf##f)(T x, T * whole) { return WithSecond(whole, __ocml_modf_##bits, x); }          \
  T EXPORT(remquo##f)(T x, T y, int* quotient) {                                                  \
    return WithSecond(quotient, __ocml_remquo_##bits, x, y);                                      \
  }                                                                                               \
  void EXPORT(sincos##f)(T x, T * sine, T * cosine) {                                             \
    *sine = WithSecond(cosine, __ocml_sincos_##bits, x);                                          \
  }                                                                                               \
  int64_t EXPORT(lrint##f)(T x) { return __builtin_rint##f(x); }                                  \
  int64_t EXPORT(llrint##f)(T x) { return __builtin_rint##f(x); }                                 \
  int64_t EXPORT(lround##f)(T x) { return __builtin_round##f(x); }                                \
  int64_t EXPORT(llround##f)(T x) { return __builtin_round##f(x); }                               \
  T EXPORT(jn##f)(int n, T x) { return FirstKind(n, x, __ocml_j0_f64, __ocml_j1_f64); }           \
  T EXPORT(yn##f)(int n, T x) { return SecondKind(n, x, __ocml_y0_f64, __ocml_y1_f64); }

HETC_ADAPTERS(double, , f64)
HETC_ADAPTERS(float, f, f32)

}  // extern "C"
}  // namespace hetc::amdgpu
