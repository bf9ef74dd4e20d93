#include "runtime/nvidia/cuda_driver.h"

#include <dlfcn.h>

#include "runtime/error.h"
#include "runtime/gpu/work_log.h"

namespace hetc::runtime::cuda {

std::string Open() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return Format("the NVIDIA driver is not installed (%s)", dlerror());
#define HETC_FIND(name, suffix, ...)                                                   \
  driver.name = reinterpret_cast<decltype(driver.name)>(dlsym(library, #name suffix)); \
  if (driver.name == nullptr) return "the NVIDIA driver is too old: it lacks " #name suffix;
  HETC_CUDA_ENTRY_POINTS(HETC_FIND)
#undef HETC_FIND
  const Result result = driver.cuInit(0);
  return result == kSuccess ? "" : "the NVIDIA driver reports " + Explain(result);
}

std::string Explain(Result result) {
  const char* name = nullptr;
  const char* text = nullptr;
  driver.cuGetErrorName(result, &name);
  driver.cuGetErrorString(result, &text);
  if (name == nullptr || text == nullptr) return Format("CUDA error %d", result);
  return Format("%s (%s)", name, text);
}

void CheckForFault(Result result, const HetcSite* site) {
  // A bad address, a time-out, an assertion, and from a stack's overflow to a trap.
  if (result == 700 || result == 702 || result == 710 || (result >= 714 && result <= 719)) {
    FailInKernel(site, Explain(result), "CUDA_LAUNCH_BLOCKING=1 tells which");
  }
}

void Check(Result result, const HetcSite* site, const char* action) {
  if (result == kSuccess) return;
  if (result == kDeinitialized) return NoteDriverShutdown(site);
  CheckForFault(result, site);
  Fail(site, result == kOutOfMemory ? acc_error_out_of_memory : acc_error_execution,
       "%s failed on the GPU: %s", action, Explain(result).c_str());
}

}  // namespace hetc::runtime::cuda
