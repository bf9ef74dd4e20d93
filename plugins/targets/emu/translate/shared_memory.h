// Gives each __shared__ variable a place in the memory of the running block.
//
//   @tile = addrspace(3) global [256 x float] undef      becomes      an offset from place->shared

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_SHARED_MEMORY_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_SHARED_MEMORY_H_

#include <cstdint>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Module.h"

namespace hetc::emu {

// For NVIDIA and AMD alike.
inline constexpr unsigned kSharedAddressSpace = 3;

struct SharedUse {
  uint64_t extent = 0;
  uint64_t bytes = 0;  // Without gaps.
};

// What each function and its callees use of static shared memory.
using SharedUses = llvm::DenseMap<const llvm::Function*, SharedUse>;

SharedUses PlaceSharedMemory(llvm::Module& device);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_SHARED_MEMORY_H_
