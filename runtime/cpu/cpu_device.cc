#include "runtime/cpu/cpu_device.h"

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "runtime/cpu/machine.h"
#include "runtime/cpu/running_kernel.h"
#include "runtime/cpu/team.h"
#include "runtime/fork.h"
#include "runtime/immortal.h"
#include "runtime/program.h"

namespace hetc::runtime {
namespace {

struct WideAtomics {
  Mutex mutex;
};

Mutex& WideAtomicsMutex() { return Immortal<WideAtomics>().mutex; }

// A launch in one piece: other cores need follow no pointer to arguments that fit into it.
struct Gangs {
  explicit Gangs(const Launch& launch)
      : run_gang(launch.kernel->run_gang),
        far_arguments(launch.parameter),
        count{launch.sizes.gangs[0], launch.sizes.gangs[1], launch.sizes.gangs[2]} {}

  int64_t total() const { return count[0] * count[1] * count[2]; }

  // Returns how many of this object's bytes count.
  size_t TakeArguments(size_t bytes) {
    if (bytes == 0 || bytes > sizeof near_arguments) return offsetof(Gangs, near_arguments);
    std::memcpy(near_arguments, std::exchange(far_arguments, nullptr), bytes);
    return offsetof(Gangs, near_arguments) + bytes;
  }

  void (*run_gang)(const void* arguments, const HetcGang* gang);
  const void* far_arguments;
  int64_t count[3];
  alignas(16) char near_arguments[160];
};
static_assert(sizeof(Gangs) <= kMostContextBytes);

template <int32_t kDeviceType>
void RunGangs(const void* context, int64_t begin, int64_t end) {
  const auto& gangs = *static_cast<const Gangs*>(context);
  const void* arguments =
      gangs.far_arguments != nullptr ? gangs.far_arguments : gangs.near_arguments;
  const int64_t* count = gangs.count;
  HetcGang gang = {{}, {count[0], count[1], count[2]}};
  const KernelScope scope(kDeviceType, &gang);
  for (int64_t i = begin; i < end; ++i) {
    gang.id[0] = i;
    if (i >= count[0]) {
      gang.id[0] = i % count[0];
      gang.id[1] = i / count[0] % count[1];
      gang.id[2] = i / count[0] / count[1];
    }
    gangs.run_gang(arguments, &gang);
  }
}

void RunOnHost(const Launch& launch) {
  const Gangs gangs(launch);
  RunGangs<kHetcDeviceHost>(&gangs, 0, gangs.total());
}

void RunOnMulticore(const Launch& launch) {
  Gangs gangs(launch);
  // A library that was not built for `cpu` may be loaded after the device is chosen.
  if (gangs.total() == 1 || !BuiltForMulticore()) {
    return RunGangs<kHetcDeviceMulticore>(&gangs, 0, gangs.total());
  }
  RunOnTeam(gangs.total(), RunGangs<kHetcDeviceMulticore>, &gangs,
            gangs.TakeArguments(launch.parameter_bytes));
}

std::vector<std::unique_ptr<Device>> OneDevice(const char* name, Executor execute,
                                               bool has_threads) {
  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(std::make_unique<CpuDevice>(name, execute, has_threads));
  return devices;
}

}  // namespace

CpuDevice::CpuDevice(const char* name, Executor execute, bool has_threads)
    : execute_(execute), has_threads_(has_threads) {
  info_ = {.name = name,
           .vendor = "hetc",
           .driver = "hetc runtime",
           .memory_bytes = PhysicalMemoryBytes(),
           .pool_bytes = size_t{256} << 20,
           .shares_memory = true,
           .arch = has_threads ? "cpu" : ""};
}

void* CpuDevice::Allocate(const HetcSite* site, size_t bytes) {
  void* memory = nullptr;
  if (bytes > FreeBytes() || posix_memalign(&memory, 256, bytes) != 0) return nullptr;
  allocated_bytes_ += bytes;
  return memory;
}

void CpuDevice::Free(void* memory, size_t bytes) {
  std::free(memory);
  allocated_bytes_ -= bytes;
}

std::vector<std::unique_ptr<Device>> FindHostDevices(std::string& why_none) {
  return OneDevice("host thread", RunOnHost, false);
}

std::vector<std::unique_ptr<Device>> FindMulticoreDevices(std::string& why_none) {
  return OneDevice("multicore CPU", RunOnMulticore, true);
}

}  // namespace hetc::runtime

const HetcGang* hetc_cpu_gang() { return hetc::runtime::running_kernel.gang; }

void hetc_cpu_fork(void (*run_gang)(const void*, const HetcGang*), const void* arguments) {
  namespace runtime = hetc::runtime;
  const HetcKernel kernel = {.run_gang = run_gang};
  if (runtime::running_kernel.device_type == kHetcDeviceMulticore) {
    runtime::RunOnMulticore({&kernel, nullptr, {{runtime::TeamSize(), 1, 1}}, arguments});
  } else {
    runtime::RunOnHost({&kernel, nullptr, {{1, 1, 1}}, arguments});
  }
}

void hetc_cpu_lock() { hetc::runtime::WideAtomicsMutex().lock(); }
void hetc_cpu_unlock() { hetc::runtime::WideAtomicsMutex().unlock(); }
