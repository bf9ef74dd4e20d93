#include "runtime/program.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/error.h"
#include "runtime/fork.h"
#include "runtime/immortal.h"

namespace hetc::runtime {
namespace {

// `HetcKernel::cache` heads a list of these, which readers walk without a lock.
struct CachedKernel {
  const Device* device;
  LoadedKernel loaded;
  const CachedKernel* next;
};

struct Program {
  Mutex mutex;
  std::vector<const HetcImage*> images;
  std::deque<CachedKernel> cached;
};

std::atomic<bool> has_code;
std::atomic<bool> lacks_multicore;

std::span<const HetcDeviceKernel> KernelsOf(const HetcImage& image) {
  return {image.kernels, static_cast<size_t>(image.kernel_count)};
}

const CachedKernel* CacheOf(const HetcKernel& kernel) {
  return static_cast<CachedKernel*>(std::atomic_ref(kernel.cache).load(std::memory_order_acquire));
}

void CheckVersion(int32_t abi_version) {
  if (abi_version >= kHetcOldestAbiVersion && abi_version <= kHetcAbiVersion) return;
  Fail(
      nullptr, acc_error_other,
      "part of this program was compiled for version %d of the runtime's ABI, but this runtime has "
      "version %d; rebuild it with one hetc",
      abi_version, kHetcAbiVersion);
}

LoadedKernel LoadBest(Program& program, const HetcKernel& kernel, int32_t device_type,
                      Device& device) {
  std::unique_lock lock(program.mutex);
  const HetcImage* best = nullptr;
  const HetcDeviceKernel* best_code = nullptr;
  int best_suitability = 0;
  for (const HetcImage* image : program.images) {
    if (image->device_type != device_type) continue;
    const int suitability = device.Suitability(*image);
    if (suitability <= best_suitability) continue;
    const auto kernels = KernelsOf(*image);
    const auto code = std::ranges::find(kernels, &kernel, &HetcDeviceKernel::kernel);
    if (code == kernels.end()) continue;
    best = image;
    best_code = &*code;
    best_suitability = suitability;
  }
  lock.unlock();  // A driver may fork as it compiles.
  if (best == nullptr) {
    Fail(&kernel.site, acc_error_wrong_device_type,
         "this region has no code for the %s device '%s'; add its arch to --offload-arch",
         DeviceTypeName(device_type), device.info().name.c_str());
  }
  LoadedKernel loaded = device.Load(*best, *best_code);
  loaded.code = best_code;
  if (best_code->max_threads > 0) {
    loaded.max_threads = std::min<int64_t>(loaded.max_threads, best_code->max_threads);
  }
  return loaded;
}

}  // namespace

void AddObject(int32_t abi_version, bool multicore) {
  CheckVersion(abi_version);
  if (!multicore) lacks_multicore = true;
  has_code = true;
}

void AddImage(const HetcImage& image) {
  CheckVersion(image.abi_version);
  Program& program = Immortal<Program>();
  const std::lock_guard lock(program.mutex);
  program.images.push_back(&image);
  has_code = true;
}

void RemoveImage(const HetcImage& image) {
  Program& program = Immortal<Program>();
  const std::lock_guard lock(program.mutex);
  std::erase(program.images, &image);
  // An inline function's kernel may outlive this image, in another library.
  for (const HetcDeviceKernel& code : KernelsOf(image)) {
    std::atomic_ref(code.kernel->cache).store(nullptr);
  }
}

bool HasCode() { return has_code; }

bool BuiltForMulticore() { return !lacks_multicore.load(std::memory_order_relaxed); }

std::string ArchsFor(int32_t device_type) {
  Program& program = Immortal<Program>();
  const std::lock_guard lock(program.mutex);
  std::string archs;
  for (const HetcImage* image : program.images) {
    if (image->device_type != device_type) continue;
    if (("," + archs + ",").find(Format(",%s,", image->arch)) != std::string::npos) continue;
    if (!archs.empty()) archs += ',';
    archs += image->arch;
  }
  return archs;
}

bool HasImageFor(int32_t device_type, const Device& device, int least_suitability) {
  Program& program = Immortal<Program>();
  const std::lock_guard lock(program.mutex);
  return std::ranges::any_of(program.images, [&](const HetcImage* image) {
    return image->device_type == device_type && device.Suitability(*image) >= least_suitability;
  });
}

const LoadedKernel& FindKernel(const HetcKernel& kernel, int32_t device_type, Device& device) {
  for (const CachedKernel* entry = CacheOf(kernel); entry != nullptr; entry = entry->next) {
    if (entry->device == &device) return entry->loaded;
  }
  Program& program = Immortal<Program>();
  const LoadedKernel loaded = LoadBest(program, kernel, device_type, device);
  const std::lock_guard lock(program.mutex);
  program.cached.push_back({&device, loaded, CacheOf(kernel)});
  std::atomic_ref(kernel.cache).store(&program.cached.back(), std::memory_order_release);
  return program.cached.back().loaded;
}

}  // namespace hetc::runtime
