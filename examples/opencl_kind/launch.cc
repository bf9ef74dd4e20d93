// The part of the kind that programs link: it runs a work-group as a block of hetc's emulated GPU.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "hetc_cl.h"
#include "kernel_table.h"
#include "runtime/back_end.h"
#include "runtime/emu/grid_abi.h"

namespace opencl {
namespace {

constexpr size_t kMostLocalBytes = 1 << 20;
constexpr size_t kDefaultGroupSize = 64;

struct Launch {
  const KernelTable& kernel;
  HetcSite site;
  hetc_cl_range range;
  const hetc_cl_argument* arguments;
  unsigned dimensions = 0;
  std::vector<size_t> local_offsets;  // Of each argument that is __local memory.

  [[noreturn]] void Fail(const std::string& what) const {
    hetc_fail(&site, ("the kernel '" + std::string(kernel.name) + "' " + what).c_str());
  }
};

// All work-items of a group run on one thread.
thread_local const Launch* running;

const HetcEmuPlace& Place() { return *reinterpret_cast<const HetcEmuPlace*>(hetc_emu_thread()); }

size_t Aligned(size_t bytes) { return (bytes + kLocalAlignment - 1) & -kLocalAlignment; }

char* LocalMemory() {
  return reinterpret_cast<char*>(Aligned(reinterpret_cast<size_t>(Place().dynamic_shared)));
}

void RunWorkItem(const void* parameter) {
  const Launch& launch = *(running = static_cast<const Launch*>(parameter));
  const size_t count = launch.kernel.parameter_count;
  auto* addresses = static_cast<const void**>(__builtin_alloca(2 * count * sizeof(void*)));
  const void** locals = addresses + count;
  for (size_t i = 0; i < count; ++i) {
    locals[i] = LocalMemory() + launch.local_offsets[i];
    addresses[i] = launch.arguments[i].value != nullptr ? launch.arguments[i].value : &locals[i];
  }
  launch.kernel.call(addresses);
}

// Kernels on emu can use the CPU's memory too, but not that of another device.
void CheckDevice(const Launch& launch) {
  const int32_t type = hetc_device_type(&launch.site);
  if (type == kHetcDeviceEmu || type == kHetcDeviceMulticore || type == kHetcDeviceHost) return;
  launch.Fail(
      "runs only on emu, and another device has the program's data; set ACC_DEVICE_TYPE=emu");
}

// Returns the bytes of __local memory that a work-group needs.
size_t TakeArguments(Launch& launch, size_t count) {
  if (count != launch.kernel.parameter_count) {
    launch.Fail("takes " + std::to_string(launch.kernel.parameter_count) + " arguments, not " +
                std::to_string(count));
  }
  size_t local_bytes = Aligned(launch.kernel.local_bytes);
  for (size_t i = 0; i < count; ++i) {
    const auto [value, bytes] = launch.arguments[i];
    const uint64_t wanted = launch.kernel.parameter_bytes[i];
    if (wanted != (value != nullptr ? bytes : 0)) {
      launch.Fail("takes " + (wanted == 0 ? "__local memory" : std::to_string(wanted) + " bytes") +
                  " as argument " + std::to_string(i + 1));
    }
    launch.local_offsets.push_back(local_bytes);
    if (value == nullptr) local_bytes += Aligned(std::min(bytes, kMostLocalBytes + 1));
  }
  if (local_bytes > kMostLocalBytes) launch.Fail("needs more than 1 MiB of __local memory");
  return local_bytes + kLocalAlignment;
}

size_t GroupSize(const Launch& launch, unsigned dimension) {
  const size_t required = launch.kernel.required_size[dimension];
  size_t size = launch.range.local[dimension];
  if (size != 0 && required != 0 && size != required) {
    launch.Fail("requires a work-group size of " + std::to_string(required) + " in dimension " +
                std::to_string(dimension));
  }
  if (size != 0 || required != 0) return std::max(size, required);
  size = dimension == 0 ? kDefaultGroupSize : 1;
  while (launch.range.global[dimension] % size != 0) --size;
  return size;
}

void ChooseShape(Launch& launch, HetcEmuGrid& grid) {
  size_t* global = launch.range.global;
  launch.dimensions = std::find(global, global + 3, 0) - global;
  std::fill(global + launch.dimensions, global + 3, 1);
  std::fill(launch.range.offset + launch.dimensions, launch.range.offset + 3, 0);
  size_t items = 1;
  for (unsigned d = 0; d < 3; ++d) {
    const size_t size = GroupSize(launch, d);
    if (size > kHetcEmuMaxThreads / items) launch.Fail("has over 1024 work-items in a group");
    if (global[d] % size != 0) launch.Fail("has a global size that its local size does not divide");
    if (global[d] / size > (d == 0 ? INT32_MAX : UINT16_MAX)) launch.Fail("has too many groups");
    items *= size;
    grid.threads[d] = size;
    grid.blocks[d] = global[d] / size;
  }
}

}  // namespace
}  // namespace opencl

using opencl::Place;

extern "C" {

void hetc_cl_run(const char* file, int line, const void* kernel, hetc_cl_range range,
                 const hetc_cl_argument* arguments, size_t count) {
  const auto& table = *static_cast<const opencl::KernelTable*>(kernel);
  opencl::Launch launch = {table, {file, line}, range, arguments};
  opencl::CheckDevice(launch);
  const HetcEmuKernel code = {.symbol = table.name,
                              .site = launch.site,
                              .run = opencl::RunWorkItem,
                              .max_threads = kHetcEmuMaxThreads,
                              .flags = table.has_barriers != 0 ? kHetcEmuThreadsWait : 0U};
  HetcEmuGrid grid = {.kernel = &code, .parameter = &launch};
  grid.dynamic_shared_bytes = opencl::TakeArguments(launch, count);
  if (range.global[0] == 0) return;
  opencl::ChooseShape(launch, grid);
  hetc_emu_drain();
  if (hetc_emu_launch(&grid) != kHetcEmuNoFault) launch.Fail("failed");
}

// What builtins/cl_work_items.h and the kernels' code call.
void* hetc_cl_local_memory() { return opencl::LocalMemory(); }
unsigned hetc_cl_work_dim() { return opencl::running->dimensions; }
size_t hetc_cl_global_offset(unsigned d) { return d < 3 ? opencl::running->range.offset[d] : 0; }
size_t hetc_cl_group_id(unsigned d) { return d < 3 ? Place().xy.block_id[d] : 0; }
size_t hetc_cl_num_groups(unsigned d) { return d < 3 ? Place().xy.block_count[d] : 1; }
size_t hetc_cl_local_id(unsigned d) {
  if (d < 2) return Place().xy.thread_id[d];
  return d == 2 ? Place().thread_id_z : 0;
}
size_t hetc_cl_local_size(unsigned d) {
  if (d < 2) return Place().xy.thread_count[d];
  return d == 2 ? Place().thread_count_z : 1;
}

}  // extern "C"
