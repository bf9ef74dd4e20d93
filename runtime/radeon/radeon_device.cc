#include "runtime/radeon/radeon_device.h"

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>

#include "runtime/error.h"
#include "runtime/gpu/pinned_buffers.h"
#include "runtime/radeon/hip_runtime.h"
#include "runtime/radeon/hip_stream.h"

namespace hetc::runtime {
namespace {

using hip::Check;
using hip::Handle;
using hip::library;

constexpr int64_t kMostThreads = 1024;
constexpr char kStackVariable[] = "HETC_HIP_STACK_BYTES";
// Only kernels that recurse or call through pointers get it. HIP's own default is 1024.
constexpr size_t kStackBytes = 8192;

struct Family {
  std::string_view name;
  std::string_view processors;
};

constexpr Family kFamilies[] = {
    {"gfx9-generic", "gfx900:gfx902:gfx904:gfx906:gfx909:gfx90c"},
    {"gfx9-4-generic", "gfx942:gfx950"},
    {"gfx10-1-generic", "gfx1010:gfx1011:gfx1012:gfx1013"},
    {"gfx10-3-generic", "gfx1030:gfx1031:gfx1032:gfx1033:gfx1034:gfx1035:gfx1036"},
    {"gfx11-generic", "gfx1100:gfx1101:gfx1102:gfx1103:gfx1150:gfx1151:gfx1152:gfx1153"},
    {"gfx12-generic", "gfx1200:gfx1201"},
};

// Takes the first part off a target ID.
std::string_view TakePart(std::string_view& id) {
  const std::string_view part = id.substr(0, id.find(':'));
  id.remove_prefix(std::min(id.size(), part.size() + 1));
  return part;
}

bool HasPart(std::string_view parts, std::string_view wanted) {
  while (!parts.empty()) {
    if (TakePart(parts) == wanted) return true;
  }
  return false;
}

// As hipRuntimeGetVersion counts.
constexpr int HipVersion(int major, int minor) { return major * 10000000 + minor * 100000; }

// The release from which ROCm's own compiler writes code objects of this version, or zero.
int HipVersionFor(int code_object_version) {
  if (code_object_version < 5) return 0;
  return code_object_version == 5 ? HipVersion(6, 0) : HipVersion(6, 4);
}

class RadeonDevice final : public Device {
 public:
  explicit RadeonDevice(int ordinal) : ordinal_(ordinal) {
    Check(library.hipGetDeviceProperties(&properties_, ordinal), nullptr, "querying the device");
    Check(library.hipRuntimeGetVersion(&version_), nullptr, "reading HIP's version");
    info_.arch = properties_.target_id;
    // ROCm has no name for a GPU that is newer than its tables.
    info_.name = properties_.name[0] != '\0' ? properties_.name : info_.arch;
    info_.vendor = "AMD";
    info_.driver =
        Format("HIP %d.%d", version_ / HipVersion(1, 0), version_ / HipVersion(0, 1) % 100);
    info_.memory_bytes = properties_.memory_bytes;
    info_.pool_bytes = info_.memory_bytes / 4;
    const int64_t multiprocessors = properties_.multiprocessors;
    // HIP counts the threads along each dimension of a grid in 32 bits.
    info_.grid = {.warp_size = properties_.warp_size,
                  .resident_threads = multiprocessors * properties_.threads_per_multiprocessor,
                  .resident_gangs = multiprocessors * 32,
                  .default_gangs = int64_t{1} << 20,
                  .gangs = {UINT32_MAX / kMostThreads, UINT16_MAX, UINT16_MAX},
                  .scratch_bytes = static_cast<int64_t>(info_.memory_bytes / 16)};
  }

  void Start(const HetcSite* site) override {
    hip::Bind(site, ordinal_);
    std::call_once(started_, RaiseStack, site);
  }

  void* Allocate(const HetcSite* site, size_t bytes) override {
    hip::Bind(site, ordinal_);
    void* memory = nullptr;
    const hip::Result result = library.hipMalloc(&memory, bytes);
    if (result == hip::kOutOfMemory) return nullptr;
    Check(result, site, "allocating memory");
    return memory;
  }

  void Free(void* memory, size_t bytes) override {
    hip::Bind(nullptr, ordinal_);
    Check(library.hipFree(memory), nullptr, "freeing memory");
  }

  // The hardware's floating-point atomics work only on coarse-grained memory, whose changes the two
  // sides see when kernels start and end.
  void* AllocateManaged(size_t bytes) override {
    // Without it, HIP would give pinned memory of the host.
    if (properties_.has_managed_memory == 0) return nullptr;
    hip::Bind(nullptr, ordinal_);
    void* memory = nullptr;
    if (library.hipMallocManaged(&memory, bytes, hip::kAttachGlobal) != hip::kSuccess)
      return nullptr;
    if (library.hipMemAdvise(memory, bytes, hip::kAdviseCoarseGrain, ordinal_) == hip::kSuccess) {
      return memory;
    }
    Free(memory, bytes);
    return nullptr;
  }

  void FreeManaged(void* memory, size_t bytes) override { Free(memory, bytes); }

  size_t FreeBytes() override {
    hip::Bind(nullptr, ordinal_);
    size_t free = 0;
    size_t total = 0;
    Check(library.hipMemGetInfo(&free, &total), nullptr, "measuring free memory");
    return free;
  }

  std::unique_ptr<Stream> NewStream(const HetcSite* site, bool asynchronous) override {
    return hip::NewStream(site, ordinal_, buffers_, asynchronous);
  }

  int Suitability(const HetcImage& image) const override {
    return RadeonSuitability(image.arch, info_.arch);
  }

  LoadedKernel Load(const HetcImage& image, const HetcDeviceKernel& code) override {
    const HetcSite* site = &code.kernel->site;
    const std::lock_guard lock(mutex_);
    hip::Bind(site, ordinal_);
    Handle& module = modules_[&image];
    if (module == nullptr) module = LoadModule(site, image);
    LoadedKernel loaded = {&code};
    Check(library.hipModuleGetFunction(&loaded.function, module, code.symbol), site,
          Format("finding kernel %s", code.symbol).c_str());
    int max_threads = 0;
    Check(library.hipFuncGetAttribute(&max_threads, hip::kFunctionMaxThreads, loaded.function),
          site, "reading the kernel's limits");
    loaded.max_threads = max_threads;
    for (int warps = 1; warps * properties_.warp_size <= max_threads; ++warps) {
      int32_t& gangs = loaded.resident_gangs.at(warps - 1);
      Check(library.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
                &gangs, loaded.function, warps * properties_.warp_size, code.shared_bytes),
            site, "reading the kernel's occupancy");
      gangs *= properties_.multiprocessors;
    }
    return loaded;
  }

  // HIP may be gone by now, so nothing is checked.
  void Forget(const HetcImage& image) override {
    const std::lock_guard lock(mutex_);
    const auto module = modules_.extract(&image);
    if (!module.empty() && library.hipSetDevice(ordinal_) == hip::kSuccess) {
      library.hipModuleUnload(module.mapped());
    }
  }

 private:
  void* Pin(size_t bytes) const {
    hip::Bind(nullptr, ordinal_);
    void* memory = nullptr;
    const hip::Result result = library.hipHostMalloc(&memory, bytes, hip::kHostPortable);
    return result == hip::kSuccess ? memory : nullptr;
  }

  // The default is only a wish.
  static void RaiseStack(const HetcSite* site) {
    const auto asked = IntegerFromEnvironment(kStackVariable, 1, int64_t{1} << 40);
    size_t now = 0;
    if (library.hipDeviceSetLimit == nullptr) {
      if (!asked) return;
      Fail(site, acc_error_device_init, "the HIP runtime is too old for %s: it lacks %s",
           kStackVariable, "hipDeviceSetLimit");
    } else if (asked) {
      Check(library.hipDeviceSetLimit(hip::kLimitStack, *asked), site, kStackVariable);
    } else if (library.hipDeviceGetLimit(&now, hip::kLimitStack) == hip::kSuccess &&
               now < kStackBytes) {
      library.hipDeviceSetLimit(hip::kLimitStack, kStackBytes);
    }
  }

  Handle LoadModule(const HetcSite* site, const HetcImage& image) const {
    Handle module = nullptr;
    const hip::Result result = library.hipModuleLoadData(&module, image.binary);
    if (result == hip::kSuccess) return module;
    hip::CheckForFault(result, site);
    // ELF's count starts at version 2.
    const int format = static_cast<const Elf64_Ehdr*>(image.binary)->e_ident[EI_ABIVERSION] + 2;
    if (result != hip::kOutOfMemory && version_ < HipVersionFor(format)) {
      Fail(site, acc_error_device_init,
           "the HIP runtime is too old for this program: %s refuses the code for %s, a code object "
           "of version %d; update ROCm, or link for %s with -mcode-object-version=4: %s",
           info_.driver.c_str(), image.arch, format, info_.arch.c_str(),
           hip::Explain(result).c_str());
    }
    Fail(site, acc_error_device_init, "cannot load the code for %s on '%s' with %s: %s", image.arch,
         info_.name.c_str(), info_.driver.c_str(), hip::Explain(result).c_str());
  }

  const int ordinal_;
  hip::Properties properties_ = {};
  int version_ = 0;
  std::once_flag started_;
  PinnedBuffers buffers_{[this](size_t bytes) { return Pin(bytes); }};
  std::mutex mutex_;
  std::map<const HetcImage*, Handle> modules_;
};

}  // namespace

int RadeonSuitability(std::string_view arch, std::string_view gpu) {
  const std::string_view wanted = TakePart(arch);
  const std::string_view processor = TakePart(gpu);
  int suitability = wanted == processor ? 100 : 0;
  for (const Family& family : kFamilies) {
    if (family.name == wanted && HasPart(family.processors, processor)) suitability = 1;
  }
  for (; suitability > 0 && !arch.empty(); ++suitability) {
    if (!HasPart(gpu, TakePart(arch))) return 0;
  }
  return suitability;
}

std::vector<std::unique_ptr<Device>> FindRadeonDevices(std::string& why_none) {
  std::vector<std::unique_ptr<Device>> devices;
  why_none = hip::Open();
  if (!why_none.empty()) return devices;
  int count = 0;
  const hip::Result result = library.hipGetDeviceCount(&count);
  if (result != hip::kNoDevice) Check(result, nullptr, "counting devices");
  devices.reserve(count);
  for (int i = 0; i < count; ++i) devices.push_back(std::make_unique<RadeonDevice>(i));
  if (devices.empty()) why_none = "the HIP runtime finds no GPU";
  return devices;
}

}  // namespace hetc::runtime
