#include "runtime/nvidia/nvidia_device.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/data/section.h"
#include "runtime/error.h"
#include "runtime/gpu/pinned_buffers.h"
#include "runtime/nvidia/cuda_driver.h"
#include "runtime/nvidia/cuda_stream.h"

namespace hetc::runtime {
namespace {

using cuda::Check;
using cuda::driver;
using cuda::Handle;

constexpr int kRunsBinary = 10000;

struct Limit {
  int id;
  const char* variable;
  int64_t default_bytes;
};

// The driver sizes the stack itself unless a kernel recurses or has automatic arrays, and reserves
// it for every thread that the GPU can hold. The heap is made only for kernels that use it.
constexpr Limit kLimits[] = {
    {cuda::kLimitStack, "HETC_CUDA_STACK_BYTES", 4096},
    {cuda::kLimitHeap, "HETC_CUDA_HEAP_BYTES", int64_t{128} << 20},
};

std::string DescribeCuda(int version) {
  return Format("CUDA %d.%d", version / 1000, version % 1000 / 10);
}

// The first version of CUDA, as its driver reports it, that takes this PTX; or zero.
int CudaVersionFor(const char* ptx) {
  const char* directive = ptx != nullptr ? std::strstr(ptx, ".version ") : nullptr;
  if (directive == nullptr) return 0;
  char* dot = nullptr;
  const int64_t major = std::strtol(directive + std::strlen(".version "), &dot, 10);
  int64_t minor = *dot == '.' ? std::strtol(dot + 1, nullptr, 10) : 0;
  // CUDA 12.6 brought no new PTX.
  if (major == 8 && minor >= 6) ++minor;
  return static_cast<int>((major + 4) * 1000 + minor * 10);
}

class NvidiaDevice final : public Device {
 public:
  explicit NvidiaDevice(int ordinal) {
    Check(driver.cuDeviceGet(&device_, ordinal), nullptr, "finding the device");
    char name[256] = {};
    Check(driver.cuDeviceGetName(name, sizeof name - 1, device_), nullptr, "naming the device");
    Check(driver.cuDeviceTotalMem(&info_.memory_bytes, device_), nullptr, "sizing the memory");
    Check(driver.cuDriverGetVersion(&version_), nullptr, "reading the driver's version");
    chip_ = Attribute(cuda::kDeviceMajor) * 10 + Attribute(cuda::kDeviceMinor);
    multiprocessors_ = Attribute(cuda::kDeviceMultiprocessors);
    info_.name = name;
    info_.vendor = "NVIDIA";
    info_.driver = DescribeCuda(version_);
    info_.arch = Format("sm_%d", chip_);
    info_.pool_bytes = info_.memory_bytes / 4;
    info_.slab_bytes = size_t{1} << 20;
    info_.grid = {
        .warp_size = 32,
        .resident_threads = multiprocessors_ * Attribute(cuda::kDeviceThreadsPerMultiprocessor),
        .resident_gangs = multiprocessors_ * 32,
        .default_gangs = int64_t{1} << 20,
        .gangs = {INT32_MAX, UINT16_MAX, UINT16_MAX},
        .scratch_bytes = static_cast<int64_t>(info_.memory_bytes / 16)};
  }

  void Start(const HetcSite* site) override {
    std::call_once(started_, [&] {
      const cuda::Result result = driver.cuDevicePrimaryCtxRetain(&context_, device_);
      if (result != cuda::kSuccess) {
        Fail(site, acc_error_device_init, "cannot start '%s': %s", info_.name.c_str(),
             cuda::Explain(result).c_str());
      }
      cuda::Bind(site, context_);
      for (const Limit& limit : kLimits) Raise(site, limit);
    });
    cuda::Bind(site, context_);
  }

  void* Allocate(const HetcSite* site, size_t bytes) override {
    cuda::Bind(site, context_);
    void* memory = nullptr;
    const cuda::Result result = driver.cuMemAlloc(&memory, bytes);
    if (result == cuda::kOutOfMemory) return nullptr;
    Check(result, site, "allocating memory");
    return memory;
  }

  void Free(void* memory, size_t bytes) override {
    cuda::Bind(nullptr, context_);
    Check(driver.cuMemFree(memory), nullptr, "freeing memory");
  }

  void* AllocateManaged(size_t bytes) override {
    // Without it, a thread that touches the memory while any kernel runs is killed.
    if (Attribute(cuda::kDeviceConcurrentManagedAccess) == 0) return nullptr;
    cuda::Bind(nullptr, context_);
    void* memory = nullptr;
    const cuda::Result result = driver.cuMemAllocManaged(&memory, bytes, cuda::kAttachGlobal);
    return result == cuda::kSuccess ? memory : nullptr;
  }

  void FreeManaged(void* memory, size_t bytes) override { Free(memory, bytes); }

  size_t FreeBytes() override {
    cuda::Bind(nullptr, context_);
    size_t free = 0;
    size_t total = 0;
    Check(driver.cuMemGetInfo(&free, &total), nullptr, "measuring free memory");
    return free;
  }

  std::unique_ptr<Stream> NewStream(const HetcSite* site, bool asynchronous) override {
    return cuda::NewStream(site, context_, buffers_, asynchronous);
  }

  int Suitability(const HetcImage& image) const override { return NvidiaSuitability(image, chip_); }

  LoadedKernel Load(const HetcImage& image, const HetcDeviceKernel& code) override {
    const HetcSite* site = &code.kernel->site;
    const std::lock_guard lock(mutex_);
    cuda::Bind(site, context_);
    Handle& module = modules_[&image];
    if (module == nullptr) module = LoadModule(site, image);
    Handle function = nullptr;
    Check(driver.cuModuleGetFunction(&function, module, code.symbol), site,
          Format("finding kernel %s", code.symbol).c_str());
    int max_threads = 0;
    Check(driver.cuFuncGetAttribute(&max_threads, cuda::kFunctionMaxThreads, function), site,
          "reading the kernel's limits");
    if (code.shared_bytes > int64_t{32} << 10) {
      Check(driver.cuFuncSetAttribute(function, cuda::kFunctionMaxDynamicShared,
                                      static_cast<int>(code.shared_bytes)),
            site, "reserving the kernel's shared memory");
    }
    LoadedKernel loaded = {&code, function, max_threads};
    MeasureOccupancy(site, loaded);
    return loaded;
  }

  // The driver may be gone by now, so nothing is checked.
  void Forget(const HetcImage& image) override {
    const std::lock_guard lock(mutex_);
    const auto module = modules_.extract(&image);
    if (!module.empty() && driver.cuCtxSetCurrent(context_) == cuda::kSuccess) {
      driver.cuModuleUnload(module.mapped());
    }
  }

 private:
  int Attribute(int attribute) const {
    int value = 0;
    Check(driver.cuDeviceGetAttribute(&value, attribute, device_), nullptr, "querying the device");
    return value;
  }

  void* Pin(size_t bytes) const {
    cuda::Bind(nullptr, context_);
    void* memory = nullptr;
    const cuda::Result result = driver.cuMemHostAlloc(&memory, bytes, cuda::kHostPortable);
    return result == cuda::kSuccess ? memory : nullptr;
  }

  void MeasureOccupancy(const HetcSite* site, LoadedKernel& kernel) const {
    int threads = 0;
    for (int32_t& gangs : kernel.resident_gangs) {
      threads += info_.grid.warp_size;
      if (threads > kernel.max_threads) break;
      Check(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(&gangs, kernel.function, threads,
                                                               kernel.code->shared_bytes),
            site, "reading the kernel's occupancy");
      gangs *= multiprocessors_;
    }
  }

  // A default is only a wish: the context may be in use by a library, or short of memory.
  static void Raise(const HetcSite* site, const Limit& limit) {
    size_t now = 0;
    if (const auto asked = IntegerFromEnvironment(limit.variable, 1, int64_t{1} << 40)) {
      Check(driver.cuCtxSetLimit(limit.id, *asked), site, limit.variable);
    } else if (driver.cuCtxGetLimit(&now, limit.id) == cuda::kSuccess &&
               now < static_cast<size_t>(limit.default_bytes)) {
      driver.cuCtxSetLimit(limit.id, limit.default_bytes);
    }
  }

  // A binary from a toolkit newer than the driver may be refused where its PTX is not.
  Handle LoadModule(const HetcSite* site, const HetcImage& image) {
    char log[4096] = {};
    Handle module = nullptr;
    const auto load = [&](const void* code) {
      int options[] = {cuda::kJitErrorLog, cuda::kJitErrorLogBytes};
      void* values[] = {log, PointerTo(sizeof log - 1)};
      return driver.cuModuleLoadDataEx(&module, code, 2, options, values);
    };
    cuda::Result result = cuda::kNotReady;
    if (Suitability(image) >= kRunsBinary) {
      // The driver reads ELF headers in place, so they must be aligned.
      const auto* binary = static_cast<const char*>(image.binary);
      binaries_.emplace_back(binary, binary + image.binary_bytes);
      result = load(binaries_.back().data());
    }
    if (result != cuda::kSuccess && image.portable != nullptr) result = load(image.portable);
    if (result == cuda::kSuccess) return module;
    const int needed = CudaVersionFor(image.portable);
    if (needed > version_) {
      Fail(site, acc_error_device_init,
           "the NVIDIA driver is too old for this program: it supports %s, and the code for %s "
           "needs %s; update the driver: %s",
           info_.driver.c_str(), image.arch, DescribeCuda(needed).c_str(),
           cuda::Explain(result).c_str());
    }
    cuda::CheckForFault(result, site);
    Fail(site, acc_error_device_init, "cannot load the code for %s on '%s' with %s: %s%s%s",
         image.arch, info_.name.c_str(), info_.driver.c_str(), cuda::Explain(result).c_str(),
         log[0] != '\0' ? "\n" : "", log);
  }

  int device_ = 0;
  int chip_ = 0;
  int version_ = 0;
  int64_t multiprocessors_ = 0;
  std::once_flag started_;
  Handle context_ = nullptr;
  PinnedBuffers buffers_{[this](size_t bytes) { return Pin(bytes); }};
  std::mutex mutex_;
  std::map<const HetcImage*, Handle> modules_;
  std::vector<std::vector<char>> binaries_;  // The driver loads kernels from them lazily.
};

}  // namespace

int NvidiaSuitability(const HetcImage& image, int chip) {
  if (std::strncmp(image.arch, "sm_", 3) != 0) return 0;
  char* suffix = nullptr;
  const int arch = static_cast<int>(std::strtol(image.arch + 3, &suffix, 10));
  const bool same_generation = arch / 10 == chip / 10;
  // Code for sm_90a runs on that chip alone, and code for sm_100f on that generation.
  if (arch > chip || (*suffix == 'a' && arch != chip) || (*suffix == 'f' && !same_generation)) {
    return 0;
  }
  if (image.binary != nullptr && same_generation) return kRunsBinary + arch;
  return image.portable != nullptr || image.kernel_count == 0 ? arch : 0;
}

std::vector<std::unique_ptr<Device>> FindNvidiaDevices(std::string& why_none) {
  std::vector<std::unique_ptr<Device>> devices;
  why_none = cuda::Open();
  if (!why_none.empty()) return devices;
  int count = 0;
  Check(driver.cuDeviceGetCount(&count), nullptr, "counting devices");
  devices.reserve(count);
  for (int i = 0; i < count; ++i) devices.push_back(std::make_unique<NvidiaDevice>(i));
  if (devices.empty()) why_none = "the NVIDIA driver finds no GPU";
  return devices;
}

}  // namespace hetc::runtime
