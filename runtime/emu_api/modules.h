// The kernels and device variables that a program's constructors register, by the addresses that
// stand for them in host code. On emu, a fat binary is a HetcEmuModule.

#ifndef HETC_RUNTIME_EMU_API_MODULES_H_
#define HETC_RUNTIME_EMU_API_MODULES_H_

#include <atomic>
#include <cstdint>

#include "runtime/emu/grid_abi.h"

namespace hetc::runtime::emu_api {

struct Function {
  const HetcEmuModule* module;
  const HetcEmuKernel* kernel;
  std::atomic<int64_t> max_dynamic_shared_bytes;
};

// Null if nothing is registered there.
Function* FindFunction(const void* host);
const HetcEmuVariable* FindVariable(const void* host);

// Gives each variable its first value again.
void ResetVariables();

}  // namespace hetc::runtime::emu_api

#endif  // HETC_RUNTIME_EMU_API_MODULES_H_
