// Finds the first value in which a device's results differ from the host's by more than rounding
// explains.

#ifndef HETC_RUNTIME_COMPARE_JUDGE_H_
#define HETC_RUNTIME_COMPARE_JUDGE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "runtime/compare/footprint.h"
#include "runtime/compare/host_run.h"

namespace hetc::runtime::compare {

struct Difference {
  std::string element;
  std::string on_device;
  std::string on_host;
  size_t count;  // Of the values of that variable that differ.
};

struct Standard {
  std::optional<double> tolerance;  // Relative. By default it suits each type.
  // The host's results under other rounding modes, which show how far rounding can move a value.
  std::span<const HostResults> perturbed;
  // A region that asks where it runs may keep the answer in an integer or a logical.
  bool skips_lone_integers = false;
};

std::optional<Difference> FindDifference(const Footprint& footprint, const HostResults& host,
                                         const Standard& standard);

}  // namespace hetc::runtime::compare

#endif  // HETC_RUNTIME_COMPARE_JUDGE_H_
