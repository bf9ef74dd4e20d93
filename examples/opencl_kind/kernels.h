// Turns the IR of a .cl file into code that a program can link and launch.cc can run.

#ifndef KERNELS_H_
#define KERNELS_H_

#include "absl/status/status.h"
#include "llvm/IR/Module.h"

namespace opencl {

// Moves __local variables to the work-group's memory, gives each kernel a KernelTable, and keeps
// the file's names apart from the host's.
absl::Status EmbedKernels(llvm::Module& module);

}  // namespace opencl

#endif  // KERNELS_H_
