// The numbers of gangs, workers and lanes for the launches on a GPU whose directives name none.
//
//   call @hetc.launch(..., i64 0, i64 0, i64 0, i64 0, i64 0, ...)     with 64:0:256
//   =>  %gangs = select <the device is a CPU>, i64 0, i64 64
//       call @hetc.launch(..., i64 %gangs, i64 0, i64 0, i64 0, i64 256, ...)

#ifndef HETC_CODEGEN_DEFAULT_SIZES_H_
#define HETC_CODEGEN_DEFAULT_SIZES_H_

#include <array>
#include <cstdint>

namespace llvm {
class CallInst;
class Module;
}  // namespace llvm

namespace hetc::codegen {

// Gangs, workers and lanes. Zero leaves one to the runtime.
using DefaultSizes = std::array<uint32_t, 3>;

// Notes them on the kernels that `host` has so far.
void SetDefaultSizes(llvm::Module& host, const DefaultSizes& sizes);

// Gives a launch its kernel's defaults, once the kernel's loops are judged.
void ApplyDefaultSizes(llvm::CallInst& launch);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_DEFAULT_SIZES_H_
