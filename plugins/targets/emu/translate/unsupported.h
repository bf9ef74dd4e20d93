// Finds what translation has left that the host cannot run, and says where the program uses it.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_UNSUPPORTED_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_UNSUPPORTED_H_

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace hetc::emu {

// One line for each intrinsic, piece of assembly and undefined symbol.
llvm::Error ReportUnsupported(const llvm::Module& device);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_UNSUPPORTED_H_
