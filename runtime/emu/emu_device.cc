#include "runtime/emu/emu_device.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "runtime/checks/check_abi.h"
#include "runtime/checks/regions.h"
#include "runtime/checks/watch.h"
#include "runtime/cpu/cpu_device.h"
#include "runtime/cpu/team.h"
#include "runtime/emu/block.h"
#include "runtime/program.h"

namespace hetc::runtime {
namespace {

constexpr int kDeviceCount = 2;
constexpr int64_t kResidentBlocks = kHetcEmuResidentBlocks;
constexpr int64_t kMaxThreads = kHetcEmuMaxThreads;
// Around each allocation, so that a kernel that strays a little spares the host's heap.
constexpr size_t kMarginBytes = 256;

// No more blocks run at once than are resident, which bounds the number of fibers.
int64_t SlotCount(const Grid& grid) { return std::min(grid.BlockCount(), kResidentBlocks); }

void RunSlots(const void* context, int64_t begin, int64_t end) {
  const auto& grid = *static_cast<const Grid*>(context);
  const int64_t share = grid.BlockCount() / SlotCount(grid);
  const int64_t extra = grid.BlockCount() % SlotCount(grid);
  checks::RunCheckedBlocks(grid, begin * share + std::min(begin, extra),
                           end * share + std::min(end, extra));
}

bool IsWide(std::string_view archs) {
  return archs.find(kHetcEmuWideArch) != std::string_view::npos;
}

// The code that the process has when it first looks for the device decides.
bool HasWideWarps() {
  static const bool is_wide = IsWide(ArchsFor(kHetcDeviceEmu));
  return is_wide;
}

void RunMappedKernel(const Launch& launch) {
  const HetcDeviceKernel& code = *launch.loaded->code;
  const HetcEmuKernel kernel = {
      .symbol = code.symbol,
      .site = launch.kernel->site,
      .run = code.emulated,
      .shared_extent = static_cast<uint64_t>(code.shared_bytes),
      .flags = ((code.flags & kHetcSynchronizes) != 0 ? kHetcEmuThreadsWait : 0U) |
               (HasWideWarps() ? kHetcEmuWideWarps : 0U)};
  Grid grid = {{.kernel = &kernel,
                .parameter = launch.parameter,
                .threads = {static_cast<uint32_t>(launch.sizes.lanes),
                            static_cast<uint32_t>(launch.sizes.workers), 1}}};
  std::ranges::copy(launch.sizes.gangs, grid.blocks);
  grid.parameter_bytes = launch.parameter_bytes;
  checks::WatchesClosely() ? checks::RunWatchedGrid(grid) : RunGrid(grid);
}

class EmuDevice final : public CpuDevice {
 public:
  EmuDevice() : CpuDevice("emulated GPU", RunMappedKernel, true) {
    info_.arch = "emu";
    info_.shares_memory = false;
    info_.checks_addresses = true;
    info_.grid = {.warp_size = HasWideWarps() ? kHetcEmuWideWarpSize : kHetcEmuWarpSize,
                  .resident_threads = kResidentBlocks * kMaxThreads,
                  .resident_gangs = kResidentBlocks,
                  .default_gangs = 4 * kResidentBlocks,
                  .gangs = {INT32_MAX, UINT16_MAX, UINT16_MAX},
                  .scratch_bytes = int64_t{64} << 20};
  }

  void* Allocate(const HetcSite* site, size_t bytes) override {
    auto* memory = static_cast<char*>(CpuDevice::Allocate(site, bytes + 2 * kMarginBytes));
    return memory != nullptr ? memory + kMarginBytes : nullptr;
  }
  void Free(void* memory, size_t bytes) override {
    checks::AllRegions().Remove(AddressOf(memory), bytes);
    CpuDevice::Free(static_cast<char*>(memory) - kMarginBytes, bytes + 2 * kMarginBytes);
  }
  void* AllocateManaged(size_t bytes) override {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    hetc_emu_expose(memory, bytes);
    return memory;
  }
  void FreeManaged(void* memory, size_t bytes) override {
    hetc_emu_withdraw(memory);
    munmap(memory, bytes);
  }
  void Recycle(void* memory, size_t bytes) override {
    std::memset(static_cast<char*>(memory) - kMarginBytes, kGarbageByte, bytes + 2 * kMarginBytes);
    checks::AllRegions().Add({AddressOf(memory), AddressOf(memory) + bytes});
  }
  // The checks compare the device's memory with the host's, which must then stand still.
  std::unique_ptr<Stream> NewStream(const HetcSite* site, bool asynchronous) override {
    if (!checks::WatchesClosely()) return CpuDevice::NewStream(site, asynchronous);
    return checks::WatchStream(CpuDevice::NewStream(site, /*asynchronous=*/false));
  }
  int Suitability(const HetcImage& image) const override {
    return IsWide(image.arch) == HasWideWarps() ? 1 : 0;
  }
  LoadedKernel Load(const HetcImage& image, const HetcDeviceKernel& code) override {
    return {&code, nullptr, kMaxThreads};
  }
};

}  // namespace

void RunGrid(const Grid& grid) { RunOnTeam(SlotCount(grid), RunSlots, &grid); }

std::vector<std::unique_ptr<Device>> FindEmuDevices(std::string& why_none) {
  std::vector<std::unique_ptr<Device>> devices(kDeviceCount);
  for (auto& device : devices) device = std::make_unique<EmuDevice>();
  return devices;
}

}  // namespace hetc::runtime
