// Picks the plan that suits a CPU's vector registers and caches best.

#ifndef HETC_CODEGEN_CPU_LOCKSTEP_CHOOSE_PLAN_H_
#define HETC_CODEGEN_CPU_LOCKSTEP_CHOOSE_PLAN_H_

#include <optional>

#include "codegen/lockstep/plan.h"

namespace hetc::codegen::lockstep {

// Whether each step reaches another cache line.
bool IsFar(const std::optional<Polynomial>& stride);

// How many times as fast as scalar code an inner loop can be made by itself.
using Gains = llvm::function_ref<double(const Loop&)>;

// Costs are in operations, for one iteration of the root. This is the cost with no plan, of a nest
// whose operations have vector forms.
double ScalarCost(Nest& nest, const VectorUnit& unit, Gains gains);

struct Choices {
  std::optional<Plan> best;
  double best_cost = 0;
};

// For a nest that is vectorisable and independent.
Choices ChoosePlan(Nest& nest, const VectorUnit& unit);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_CPU_LOCKSTEP_CHOOSE_PLAN_H_
