// The compile-time half of code generation: from a file's IR with unmapped kernels
// (kernel_form.h) to host IR that launches them, and device code that is mapped at link time.

#ifndef HETC_CODEGEN_COMPILE_KERNELS_H_
#define HETC_CODEGEN_COMPILE_KERNELS_H_

#include <functional>
#include <memory>
#include <string>

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace hetc::codegen {

struct KernelOptions {
  bool wants_device_code = false;
  bool optimizes = false;
  // Takes remarks on what the CPU makes of loops. May be null.
  std::function<void(const std::string& file, unsigned line, const std::string& text)> reporter;
  // May change the kernels that run "once" or have `auto` loops, given their launch markers, before
  // they are cut into stages. They are flattened, with lifetimes (flatten.h).
  std::function<void(llvm::ArrayRef<llvm::CallInst*> launches)> judge_loops;
};

// Gives `host` the launch code and the CPU code of its kernels. Returns the file's device code,
// which is the same for every arch and may be empty; or null if it is not wanted.
llvm::Expected<std::unique_ptr<llvm::Module>> CompileKernels(llvm::Module& host,
                                                             const KernelOptions& options);

// Lets the CPU code that CompileKernels made run on all cores, not only on the calling thread.
void EnableMulticore(llvm::Module& host);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_COMPILE_KERNELS_H_
