// Arranges a region for the CPU: tiles for the caches, a grid for the threads, an innermost loop
// for the vectoriser, and a few iterations of the loops around it jammed into that one.

#ifndef HETC_POLYHEDRAL_CPU_SCHEDULE_H_
#define HETC_POLYHEDRAL_CPU_SCHEDULE_H_

#include "polyhedral/nests.h"

namespace hetc::polyhedral {

struct CpuOptions {
  llvm::ArrayRef<int64_t> tile_sizes;  // As in Options.
  // Whether code generation will tile contractions for the registers and the caches by itself.
  bool has_lockstep;
};

// Each nest's best schedule for the CPU, one after another.
Band ChooseCpuSchedule(const Model& model, const std::vector<Nest>& nests,
                       const CpuOptions& options);

void ArrangeForCpu(const Model& model, Band& region, const CpuOptions& options);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_CPU_SCHEDULE_H_
