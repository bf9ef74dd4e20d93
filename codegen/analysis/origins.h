// What the host's code tells about a kernel's parameters: which variable each one is the device's
// address of, and whether anything reads that variable after the kernel.

#ifndef HETC_CODEGEN_ANALYSIS_ORIGINS_H_
#define HETC_CODEGEN_ANALYSIS_ORIGINS_H_

#include <string>
#include <vector>

#include "llvm/IR/Instructions.h"

namespace hetc::codegen {

struct Origin {
  std::string name;                     // Empty if it is not known.
  const llvm::Value* object = nullptr;  // Parameters with different objects do not overlap.
  // A lone scalar that is always there, and that the kernel reaches through no other pointer.
  bool is_variable = false;
  bool is_read_later = true;
};

// For each launch, one for each parameter of its kernel. Launches share much of the work.
std::vector<std::vector<Origin>> FindOrigins(llvm::ArrayRef<llvm::CallInst*> launches);

// Whether the kernel may read what the lone scalar holds just after `point`. Its end counts as a
// read if `is_read_later`.
bool IsReadAfter(llvm::Instruction& point, llvm::Argument& scalar, bool is_read_later);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_ORIGINS_H_
