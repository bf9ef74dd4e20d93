// Bessel functions of any integer order, from those of orders 0 and 1.

#ifndef HETC_PLUGINS_TARGETS_AMDGPU_LIBRARY_BESSEL_H_
#define HETC_PLUGINS_TARGETS_AMDGPU_LIBRARY_BESSEL_H_

#include <cstdint>

namespace hetc::amdgpu {

using Bessel = double (*)(double);

// Stable for the second kind, and for the first up to the order |x|.
inline double RecurUpwards(int64_t order, double x, Bessel zeroth, Bessel first) {
  double lower = zeroth(x);
  if (order == 0) return lower;
  double value = first(x);
  for (int64_t k = 1; k < order && __builtin_isfinite(value); ++k) {
    const double higher = 2 * static_cast<double>(k) / x * value - lower;
    lower = value;
    value = higher;
  }
  return value;
}

inline double SignFor(int order) { return order < 0 && order % 2 != 0 ? -1 : 1; }

// Above the order |x|, each is the one before times a ratio, and ratios are stable downwards.
inline double FirstKind(int order, double x, Bessel j0, Bessel j1) {
  const int64_t n = __builtin_llabs(order);
  const int64_t stable =
      __builtin_fabs(x) < static_cast<double>(n) ? static_cast<int64_t>(__builtin_fabs(x)) : n;
  double value = RecurUpwards(stable, x, j0, j1);
  const auto margin = static_cast<int64_t>(20 + __builtin_sqrt(160 * static_cast<double>(n)));
  double ratio = 0;
  for (int64_t k = n + margin; stable < n && k > stable; --k) {
    ratio = x / (2 * static_cast<double>(k) - x * ratio);
    if (k <= n) value *= ratio;
  }
  return SignFor(order) * value;
}

inline double SecondKind(int order, double x, Bessel y0, Bessel y1) {
  return SignFor(order) * RecurUpwards(__builtin_llabs(order), x, y0, y1);
}

}  // namespace hetc::amdgpu

#endif  // HETC_PLUGINS_TARGETS_AMDGPU_LIBRARY_BESSEL_H_
