// Prints what LLVM reports while a job links or compiles device code.

#ifndef HETC_DRIVER_LLVM_DIAGNOSTICS_H_
#define HETC_DRIVER_LLVM_DIAGNOSTICS_H_

namespace llvm {
class LLVMContext;
}

namespace hetc::driver {

// With `is_quiet` it drops warnings. An error ends the process.
void PrintDiagnostics(llvm::LLVMContext& context, bool is_quiet);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_LLVM_DIAGNOSTICS_H_
