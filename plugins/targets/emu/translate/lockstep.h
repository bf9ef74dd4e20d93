// Keeps working the code that counts on a warp's lanes running in step, or on other threads running
// while one waits. On emu a thread runs on until it calls the runtime, so this adds calls:
//
//   store volatile        the active lanes meet before and after it
//   a volatile or atomic read in a loop       a poll, which lets others run if it spins
//   the end of a loop's body in which active lanes meet       they meet there too
//
// Each meeting of the active lanes gets its position, which rises along every path of a function.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LOCKSTEP_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LOCKSTEP_H_

#include "llvm/IR/Module.h"

namespace hetc::emu {

// Before inlining: marks for it the functions that the step below has to see inside their kernels.
void PrepareLockstep(llvm::Module& device);

// After it, on loops with one latch.
void KeepLockstep(llvm::Function& function, bool is_kernel);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LOCKSTEP_H_
