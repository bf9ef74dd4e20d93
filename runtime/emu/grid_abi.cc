#include "runtime/emu/grid_abi.h"

#include <atomic>
#include <thread>
#include <vector>

#include "runtime/context.h"
#include "runtime/device_choice.h"
#include "runtime/emu/block.h"
#include "runtime/emu/emu_device.h"
#include "runtime/events.h"
#include "runtime/managed/managed_heap.h"
#include "runtime/program.h"

namespace hetc::runtime {
namespace {

Context& FirstDevice() {
  static Context& context = []() -> Context& {
    // Only a program with an image for a type of device may use one.
    static constexpr HetcImage kImage = {kHetcAbiVersion, kHetcDeviceEmu, "emu"};
    AddImage(kImage);
    return RequireDevice(nullptr, kHetcDeviceEmu, 0);
  }();
  return context.Start(nullptr);
}

Origin OriginAt(const HetcSite& site) {
  return FirstDevice().queues().synchronous().OriginAt(&site, acc_construct_runtime_api);
}

// The team may have fewer threads than there are blocks to wait for each other.
void RunTogether(const Grid& grid) {
  std::vector<std::jthread> threads;
  for (int64_t i = 1; i < grid.BlockCount(); ++i) {
    threads.emplace_back([&grid, i] { RunBlocks(grid, i, i + 1); });
  }
  RunBlocks(grid, 0, 1);
}

}  // namespace
}  // namespace hetc::runtime

namespace runtime = hetc::runtime;

HetcEmuFault hetc_emu_launch(const HetcEmuGrid* grid) {
  std::atomic<HetcEmuFault> fault = kHetcEmuNoFault;
  uint32_t workspace[2] = {};
  const runtime::Grid run = {*grid, &fault, grid->cooperative ? workspace : nullptr};
  const runtime::Launch launch = {.sizes = {{run.blocks[0], run.blocks[1], run.blocks[2]},
                                            int64_t{run.threads[1]} * run.threads[2],
                                            run.threads[0]}};
  const runtime::EventScope event(acc_ev_enqueue_launch_start, runtime::OriginAt(run.kernel->site),
                                  launch);
  const bool may_wait = run.cooperative || (run.kernel->flags & kHetcEmuPolls) != 0;
  may_wait&& run.BlockCount() <= kHetcEmuResidentBlocks ? runtime::RunTogether(run)
                                                        : runtime::RunGrid(run);
  return fault;
}

void* hetc_emu_allocate(size_t bytes) {
  return runtime::FirstDevice().pool().TryAllocate(nullptr, bytes);
}

bool hetc_emu_release(void* memory) { return runtime::FirstDevice().pool().Release(memory) != 0; }

bool hetc_emu_owns(const void* memory, size_t bytes) {
  runtime::FirstDevice();
  for (runtime::Context* context : runtime::DevicesOf(nullptr, kHetcDeviceEmu)) {
    if (context->pool().Owns(memory, bytes)) return true;
  }
  return runtime::IsManaged(kHetcDeviceEmu, memory, bytes);
}

void hetc_emu_memory_size(size_t* free_bytes, size_t* total_bytes) {
  *free_bytes = runtime::FirstDevice().pool().FreeBytes();
  *total_bytes = runtime::FirstDevice().device().info().memory_bytes;
}

void hetc_emu_report_copy(const char* routine, bool upload, const void* host, const void* device,
                          size_t bytes) {
  const HetcSite site = {routine, 0};
  runtime::Notify(upload ? acc_ev_enqueue_upload_start : acc_ev_enqueue_download_start,
                  runtime::OriginAt(site), runtime::DataEvent{nullptr, host, device, bytes});
}

void hetc_emu_drain() { runtime::DrainDevices(); }
