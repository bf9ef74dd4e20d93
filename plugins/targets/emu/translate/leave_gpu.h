// Takes out of NVPTX or AMDGCN code what ties it to its back end, and keeps what programs see of
// that back end where LLVM's IR leaves a result open. Address spaces stay: x86 treats them as one.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LEAVE_GPU_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LEAVE_GPU_H_

#include "llvm/IR/Module.h"
#include "plugins/targets/emu/translate/library.h"

namespace hetc::emu {

// Drops what chooses a processor, a calling convention or an optimisation level.
void DropBuildAttributes(llvm::Function& function);

// Division by zero does not trap, conversions to integers saturate, shifts by too much do what the
// vendor's do, and atomics and fences hold for all the host's threads.
void KeepGpuBehavior(llvm::Function& function, bool is_amd, const Library& library);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LEAVE_GPU_H_
