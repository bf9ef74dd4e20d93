// Decides which of gang, worker and vector share out each loop. Afterwards a loop's request is what
// it gets, the same for every device family.

#ifndef HETC_CODEGEN_ASSIGN_LEVELS_H_
#define HETC_CODEGEN_ASSIGN_LEVELS_H_

#include "codegen/kernel_form.h"

namespace hetc::codegen {

// On an alloca: a gang's part of a reduction, which all its threads may update at once.
inline constexpr char kTallyMetadata[] = "hetc.tally";

// Gangs alone; the lanes are the vectoriser's.
void AssignCpuLevels(llvm::Function& function);

// Warns of a loop that cannot have the levels that it names.
void AssignGpuGangs(llvm::Function& kernel, DeviceFamily family);
// After that. Every loop that has workers or lanes and no such loop inside takes all the threads
// that are left.
void AssignGpuThreads(llvm::Function& kernel);

bool HasChunks(const Loop& loop);
// The one gang loop, if it runs at most once and its chunks are not given; or null. Programs expect
// other gang loops with equal trip counts to be shared out alike; this one may be in any way.
Loop* SoleGangLoop(LoopNest& nest);

// Whether it calls a routine that shares work among gangs and is not inlined.
bool CallsGangRoutine(llvm::BasicBlock& block);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ASSIGN_LEVELS_H_
