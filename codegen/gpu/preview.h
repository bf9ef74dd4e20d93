// Kernels are mapped to a GPU when the program is linked. For -Minfo, which speaks as each file is
// compiled, this maps a copy of one file's kernels and keeps only the remarks.

#ifndef HETC_CODEGEN_GPU_PREVIEW_H_
#define HETC_CODEGEN_GPU_PREVIEW_H_

#include "llvm/IR/Module.h"

namespace hetc::codegen {

void PreviewGpuMapping(const llvm::Module& device);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_GPU_PREVIEW_H_
