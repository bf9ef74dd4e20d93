// Gives device code what host code takes for granted: the functions of the compiler's, C's, C++'s
// and Fortran's runtimes, and long double arithmetic. Both steps work on a whole program's device
// code while it still has the host's triple and layout.

#ifndef HETC_CODEGEN_DEVICE_LIBRARY_DEVICE_LIBRARY_H_
#define HETC_CODEGEN_DEVICE_LIBRARY_DEVICE_LIBRARY_H_

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace hetc::codegen {

// Defines, with internal linkage, the runtime functions that `module` calls and the library has.
// What it adds calls only printf, malloc, free, LLVM's intrinsics and the float and double
// functions of libm. Other declarations that are in use stay, for the caller to report. A throw
// ends the program, and the caller has already turned each `invoke` into a call. The caller also
// drops the host's attributes, which the definitions have.
llvm::Error LinkDeviceLibrary(llvm::Module& module);

// Removes the type x86_fp80 from `module`. Memory keeps the host's layout, and arithmetic becomes
// calls into the library, which this links. It runs after LinkDeviceLibrary, on code without
// constrained floating-point intrinsics.
//
//   %sum = fadd x86_fp80 %a, %b    becomes    a call that takes and gives their bits
void SoftenLongDouble(llvm::Module& module);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_DEVICE_LIBRARY_DEVICE_LIBRARY_H_
