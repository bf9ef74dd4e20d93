// The function by which the runtime runs a kernel. It takes the addresses of the arguments, and
// runs one thread; or, if no thread ever waits for another, a loop over all threads of the block.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_KERNEL_ENTRY_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_KERNEL_ENTRY_H_

#include <cstdint>

#include "llvm/IR/Function.h"

namespace hetc::emu {

struct KernelEntry {
  llvm::Function* function;
  uint32_t flags;  // HetcEmuKernelFlags.
};

// One for each of `kernels`, which are inlined into them.
llvm::SmallVector<KernelEntry> MakeEntries(llvm::Module& device,
                                           llvm::ArrayRef<llvm::Function*> kernels);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_KERNEL_ENTRY_H_
