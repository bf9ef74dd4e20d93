#include "runtime/radeon/hip_runtime.h"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "runtime/error.h"
#include "runtime/gpu/work_log.h"

namespace hetc::runtime::hip {
namespace {

constexpr const char* kSonames[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};

void* OpenIn(const std::string& folder, int flags = 0) {
  for (const char* soname : kSonames) {
    if (void* found = dlopen((folder + soname).c_str(), RTLD_NOW | RTLD_LOCAL | flags))
      return found;
  }
  return nullptr;
}

// A program's own HIP code must share its streams and memory. AMD's packages leave ROCm off the
// loader's path.
void* FindLibrary() {
  if (void* loaded = OpenIn("", RTLD_NOLOAD)) return loaded;
  if (void* on_path = OpenIn("")) return on_path;
  const char* named = secure_getenv("ROCM_PATH");
  return OpenIn(Format("%s/lib/", named != nullptr && *named != '\0' ? named : "/opt/rocm"));
}

}  // namespace

std::string Open() {
  void* found = FindLibrary();
  if (found == nullptr) {
    return "the HIP runtime is not installed (libamdhip64.so.5, .6 or .7 is neither on the "
           "loader's path nor under ROCM_PATH or /opt/rocm)";
  }
  const auto find = [&]<typename Entry>(Entry& entry, const char* name) {
    entry = reinterpret_cast<Entry>(dlsym(found, name));
    return entry != nullptr;
  };
#define HETC_FIND(result, name, ...) \
  if (!find(library.name, #name)) return "the HIP runtime is too old: it lacks " #name;
  HETC_HIP_ENTRY_POINTS(HETC_FIND)
#undef HETC_FIND
  find(library.hipDeviceSetLimit, "hipDeviceSetLimit");
  const Result result = library.hipInit(0);
  return result == kSuccess ? "" : "the HIP runtime reports " + Explain(result);
}

std::string Explain(Result result) {
  const char* name = library.hipGetErrorName(result);
  const char* text = library.hipGetErrorString(result);
  // ROCm 5 gives the name for both.
  return std::strcmp(name, text) == 0 ? name : Format("%s (%s)", name, text);
}

void CheckForFault(Result result, const HetcSite* site) {
  if (result == kIllegalAddress || result == kLaunchTimeOut || result == kAssert ||
      result == kLaunchFailure) {
    FailInKernel(site, Explain(result), "HIP_LAUNCH_BLOCKING=1 tells which");
  }
}

void Check(Result result, const HetcSite* site, const char* action) {
  if (result == kSuccess) return;
  if (result == kDeinitialized) return NoteDriverShutdown(site);
  CheckForFault(result, site);
  Fail(site, result == kOutOfMemory ? acc_error_out_of_memory : acc_error_execution,
       "%s failed on the GPU: %s", action, Explain(result).c_str());
}

void Bind(const HetcSite* site, int ordinal) {
  Check(library.hipSetDevice(ordinal), site, "selecting the device");
}

}  // namespace hetc::runtime::hip
