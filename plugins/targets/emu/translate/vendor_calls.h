// Replaces what only a GPU has: its intrinsics, its libraries' functions and inline PTX. What emu
// has no stand-in for stays, for the caller to report if it is still there after optimisation.
//
//   call @llvm.nvvm.read.ptx.sreg.tid.x()    becomes    call @emu_nvvm_read_ptx_sreg_tid_x()
//   call @__ocml_sin_f32(float %x)           becomes    call @sinf(float %x)

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_VENDOR_CALLS_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_VENDOR_CALLS_H_

#include "plugins/targets/emu/translate/library.h"

namespace hetc::emu {

// Ends the name of each of the program's symbols, which keeps them apart from the host's.
inline constexpr llvm::StringLiteral kDeviceSuffix = ".emu";

llvm::StringRef DeviceName(const llvm::GlobalValue& symbol);

void ReplaceVendorCalls(llvm::Module& device, const Library& library);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_VENDOR_CALLS_H_
