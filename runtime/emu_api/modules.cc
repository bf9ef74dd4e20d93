#include "runtime/emu_api/modules.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/emu_api/allocations.h"
#include "runtime/emu_api/calls.h"
#include "runtime/emu_api/gpu_limits.h"
#include "runtime/emu_api/output.h"
#include "runtime/emu_api/vendor_types.h"
#include "runtime/immortal.h"

namespace hetc::runtime::emu_api {
namespace {

struct Variable : HetcEmuVariable {
  const HetcEmuModule* module;
};

struct Registry {
  std::mutex mutex;
  std::map<const void*, Function> functions;
  std::map<const void*, Variable> variables;
};

template <typename Row>
const Row* FindRow(const Row* rows, size_t count, std::string_view symbol) {
  const Row* found = std::ranges::find(rows, rows + count, symbol, &Row::symbol);
  return found != rows + count ? found : nullptr;
}

const HetcEmuVariable* FindVariable(const HetcEmuModule& module, std::string_view symbol) {
  return FindRow(module.variables, module.variable_count, symbol);
}

void AddFunction(const HetcEmuModule& module, const void* host, const char* symbol,
                 int64_t shared_bytes) {
  const HetcEmuKernel* kernel = FindRow(module.kernels, module.kernel_count, symbol);
  if (kernel == nullptr) return;
  Registry& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  const int64_t left = shared_bytes - static_cast<int64_t>(kernel->shared_bytes);
  registry.functions.try_emplace(host, &module, kernel, std::max<int64_t>(left, 0));
}

void AddVariable(const Variable& variable, const void* host, Memory kind) {
  Remember(variable.address, variable.bytes, kind);
  Registry& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  registry.variables.try_emplace(host, variable);
}

void Initialize(const HetcEmuVariable& variable) {
  if (variable.initial == nullptr) {
    std::memset(variable.address, 0, variable.bytes);
  } else {
    std::memcpy(variable.address, variable.initial, variable.bytes);
  }
}

// Kernels reach a managed variable through a pointer. Its storage is at `host`, or if that is null
// the module's own. Returns where it is; null if `symbol` is no managed variable.
void* AddManagedVariable(const HetcEmuModule& module, const char* symbol, void* host) {
  const HetcEmuVariable* storage =
      FindVariable(module, std::string(symbol) + kHetcEmuManagedSuffix);
  const HetcEmuVariable* pointer = FindVariable(module, symbol);
  if (storage == nullptr || pointer == nullptr) return nullptr;
  Variable variable = {*storage, &module};
  if (host != nullptr) {
    variable.address = host;
    Initialize(variable);
  }
  AddVariable(variable, variable.address, Memory::kManagedVariable);
  return *static_cast<void**>(pointer->address) = variable.address;
}

}  // namespace

Function* FindFunction(const void* host) {
  Registry& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.functions.find(host);
  return found != registry.functions.end() ? &found->second : nullptr;
}

const HetcEmuVariable* FindVariable(const void* host) {
  Registry& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.variables.find(host);
  return found != registry.variables.end() ? &found->second : nullptr;
}

void ResetVariables() {
  Registry& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  for (const auto& [host, variable] : registry.variables) Initialize(variable);
}

HETC_API Error cudaGetSymbolAddress(void** address, const void* symbol) {
  const HetcEmuVariable* variable = FindVariable(symbol);
  return variable != nullptr ? Answer(address, variable->address) : Report(kInvalidSymbol);
}
HETC_API Error cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  const HetcEmuVariable* variable = FindVariable(symbol);
  return variable != nullptr ? Answer(bytes, variable->bytes) : Report(kInvalidSymbol);
}
HETC_HIP_TOO(GetSymbolAddress);
HETC_HIP_TOO(GetSymbolSize);

// What Clang's constructors call. Each passes more arguments than are read here.
// NOLINTBEGIN(bugprone-reserved-identifier)

HETC_API const void* __cudaRegisterFatBinary(const FatBinaryWrapper* wrapper) {
  static constexpr HetcEmuModule kEmpty = {};
  if (static_cast<const HetcEmuModule*>(wrapper->data)->mark == kHetcEmuModuleMark)
    return wrapper->data;
  std::fputs(
      "hetc: warning: this program runs on emu, and part of it has device code that was not "
      "built for emu; its kernels cannot be launched\n",
      stderr);
  return &kEmpty;
}
HETC_API void __cudaRegisterFatBinaryEnd(const HetcEmuModule* module) {}

HETC_API void __cudaUnregisterFatBinary(const HetcEmuModule* module) {
  FlushOutput();
  Registry& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  std::erase_if(registry.functions,
                [&](const auto& entry) { return entry.second.module == module; });
  std::erase_if(registry.variables, [&](const auto& entry) {
    if (entry.second.module != module) return false;
    Forget(entry.second.address, {Memory::kVariable, Memory::kManagedVariable});
    return true;
  });
}

HETC_API int __cudaRegisterFunction(const HetcEmuModule* module, const void* host,
                                    const char* symbol) {
  AddFunction(*module, host, symbol, kSharedBytes);
  return 0;
}
HETC_API int __hipRegisterFunction(const HetcEmuModule* module, const void* host,
                                   const char* symbol) {
  AddFunction(*module, host, symbol, kHipSharedBytes);
  return 0;
}

HETC_API void __cudaRegisterVar(const HetcEmuModule* module, void* host, const char* symbol) {
  const HetcEmuVariable* variable = FindVariable(*module, symbol);
  if (variable == nullptr || AddManagedVariable(*module, symbol, host) != nullptr) return;
  AddVariable({*variable, module}, host, Memory::kVariable);
}

// HIP's host code goes through a pointer too.
HETC_API void __hipRegisterManagedVar(const HetcEmuModule* module, void** host_pointer,
                                      const void* initial, const char* symbol) {
  *host_pointer = AddManagedVariable(*module, symbol, nullptr);
}

// LLVM's registration code names them in any case. The device link refuses kernels that use one.
HETC_API void __hipRegisterTexture() {}
HETC_API void __hipRegisterSurface() {}

HETC_ALIAS(__hipRegisterManagedVar, __cudaRegisterManagedVar);
HETC_ALIAS(__cudaRegisterFatBinary, __hipRegisterFatBinary);
HETC_ALIAS(__cudaUnregisterFatBinary, __hipUnregisterFatBinary);
HETC_ALIAS(__cudaRegisterVar, __hipRegisterVar);

// NOLINTEND(bugprone-reserved-identifier)

}  // namespace hetc::runtime::emu_api
