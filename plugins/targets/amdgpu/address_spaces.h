// Moves variables to the address spaces that AMD's back end wants. Their users keep generic
// pointers, until LLVM infers better.
//
//   %x = alloca i32    becomes    %own = alloca i32, addrspace(5)
//                                 %x = addrspacecast ptr addrspace(5) %own to ptr

#ifndef HETC_PLUGINS_TARGETS_AMDGPU_ADDRESS_SPACES_H_
#define HETC_PLUGINS_TARGETS_AMDGPU_ADDRESS_SPACES_H_

namespace llvm {
class Module;
}

namespace hetc::amdgpu {

// `device` has AMD's data layout by now.
void AssignAddressSpaces(llvm::Module& device);

}  // namespace hetc::amdgpu

#endif  // HETC_PLUGINS_TARGETS_AMDGPU_ADDRESS_SPACES_H_
