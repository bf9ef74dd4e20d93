// Finds the direction in which a nest walks through memory, whichever loop is marked `vector`.

#ifndef HETC_CODEGEN_GPU_LOCKSTEP_COALESCING_H_
#define HETC_CODEGEN_GPU_LOCKSTEP_COALESCING_H_

#include "codegen/lockstep/plan.h"

namespace hetc::codegen::lockstep::gpu {

struct Coalescing {
  // For the largest grid that repeats no work. Its `across` touches the fewest sectors.
  Plan plan;
  bool is_better = false;  // Clearly, than the lanes that the loops have as they are written.
  bool hides_parallel_loop = false;  // An independent loop stays inside each point.
};

Coalescing FindCoalescing(Nest& nest);

// About how many times as many sectors as they need the lanes touch, with this stride.
double Waste(const std::optional<Polynomial>& stride, const Access& access);

}  // namespace hetc::codegen::lockstep::gpu

#endif  // HETC_CODEGEN_GPU_LOCKSTEP_COALESCING_H_
