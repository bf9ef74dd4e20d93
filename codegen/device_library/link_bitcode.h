// Links a library of bitcode into device code: one that the compiler embeds, or a vendor's. The
// library takes the program's triple and layout, and its module flags are dropped.

#ifndef HETC_CODEGEN_DEVICE_LIBRARY_LINK_BITCODE_H_
#define HETC_CODEGEN_DEVICE_LIBRARY_LINK_BITCODE_H_

#include <functional>
#include <memory>

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Error.h"

namespace hetc::codegen {

// `flags` and `internalize`, which gets the names of what came in, are those of llvm::Linker.
llvm::Error LinkBitcode(
    llvm::Module& device, std::unique_ptr<llvm::Module> library,
    llvm::Linker::Flags flags = llvm::Linker::LinkOnlyNeeded,
    std::function<void(llvm::Module&, const llvm::StringSet<>&)> internalize = {});

// Takes only what `device` needs.
llvm::Error LinkBitcodeFile(llvm::Module& device, llvm::StringRef path);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_DEVICE_LIBRARY_LINK_BITCODE_H_
