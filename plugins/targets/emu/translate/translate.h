// Turns the device code of a CUDA or HIP program into host code that runs on the emulated GPU of
// runtime/emu, with the table by which runtime/emu_api finds its kernels and variables.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_TRANSLATE_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_TRANSLATE_H_

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace hetc::emu {

// The HetcEmuModule, which is the one symbol that the result defines for others.
inline constexpr llvm::StringLiteral kTableName = "hetc.emu.module";

// `device` is all the code of one image, for NVPTX or AMDGCN, not optimised and without the
// vendor's libraries. Fails with a line for each thing in it that emu cannot run. Debug
// information that has only lines serves those and the table, and is then dropped.
llvm::Error Translate(llvm::Module& device, llvm::TargetMachine& host);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_TRANSLATE_H_
