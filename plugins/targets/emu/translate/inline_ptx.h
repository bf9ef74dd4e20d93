// Translates inline PTX without branches: the kind that CUDA's headers use for half precision,
// atomics, cooperative groups and CUB. The arithmetic itself is in library/ptx.cc.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_INLINE_PTX_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_INLINE_PTX_H_

#include "plugins/targets/emu/translate/library.h"

namespace hetc::emu {

// Emits before `call` what it does, and returns what stands for it. Null if emu does not know all
// of its instructions.
llvm::Value* EmitInlinePtx(llvm::CallInst& call, const Library& library);

// The atomic that PTX calls `operation`, which gives the old value. Null if there is none.
llvm::Value* EmitAtomic(llvm::IRBuilderBase& builder, llvm::StringRef operation, bool is_signed,
                        llvm::Value* address, llvm::ArrayRef<llvm::Value*> operands);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_INLINE_PTX_H_
