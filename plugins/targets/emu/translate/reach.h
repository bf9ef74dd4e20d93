// Which functions a kernel may come to call.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_REACH_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_REACH_H_

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Function.h"

namespace hetc::emu {

using Functions = llvm::SetVector<llvm::Function*>;

// The runtime's functions that the steps look for.
inline constexpr llvm::StringLiteral kPlaceFunction = "hetc_emu_thread";
inline constexpr llvm::StringLiteral kMeetActiveFunction = "hetc_emu_meet_active";
inline constexpr llvm::StringLiteral kPollFunction = "hetc_emu_poll";

// `callees` and all that may call them. A call through a pointer may be of any function whose
// address is taken. Null ones are left out.
Functions WithCallers(llvm::ArrayRef<llvm::Function*> callees);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_REACH_H_
