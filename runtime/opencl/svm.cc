#include "runtime/opencl/svm.h"

#include <atomic>
#include <vector>

#include "runtime/error.h"

namespace hetc::runtime::opencl {
namespace {

// More than clSVMAlloc has to give.
constexpr size_t kAlignment = 256;

constinit std::atomic<Svm*> newest = nullptr;

}  // namespace

Svm::Svm(const HetcSite* site, cl_device_id device)
    : device_(device),
      largest_bytes_(Property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
      free_bytes_(Property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)) {
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, Property<cl_context_properties>(device, CL_DEVICE_PLATFORM), 0};
  cl_int result = CL_SUCCESS;
  context_ = api.clCreateContext(properties, 1, &device, nullptr, nullptr, &result);
  if (result != CL_SUCCESS) {
    Fail(site, acc_error_device_init, "cannot start '%s': %s",
         TextProperty(device, CL_DEVICE_NAME).c_str(), Explain(result).c_str());
  }
  queue_ = NewQueue(site);
  while (!newest.compare_exchange_weak(next_, this)) {
  }
}

Svm* Svm::OwnerOf(const void* address) {
  Svm* svm = newest;
  while (svm != nullptr && !svm->Owns(address)) svm = svm->next_;
  return svm;
}

cl_command_queue Svm::NewQueue(const HetcSite* site) const {
  cl_int result = CL_SUCCESS;
  cl_command_queue queue =
      api.clCreateCommandQueueWithProperties(context_, device_, nullptr, &result);
  Check(result, site, "making a queue");
  return queue;
}

void* Svm::Allocate(size_t bytes, bool is_managed) {
  const cl_svm_mem_flags flags =
      CL_MEM_READ_WRITE | (is_managed ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
  const std::lock_guard lock(mutex_);
  // Drivers promise memory that they do not have, and fail on its first use.
  if (bytes > free_bytes_ || bytes + kAlignment > largest_bytes_) return nullptr;
  void* allocation = api.clSVMAlloc(context_, flags, bytes + kAlignment, 0);
  if (allocation == nullptr) return nullptr;
  void* memory =
      static_cast<char*>(allocation) + -reinterpret_cast<uintptr_t>(allocation) % kAlignment;
  blocks_[memory] = {allocation, bytes};
  free_bytes_ -= bytes;
  ++version_;
  return memory;
}

void Svm::Free(void* memory) {
  const std::lock_guard lock(mutex_);
  const auto block = blocks_.extract(memory);
  if (block.empty()) return;
  api.clSVMFree(context_, block.mapped().allocation);
  free_bytes_ += block.mapped().bytes;
  ++version_;
}

size_t Svm::FreeBytes() {
  const std::lock_guard lock(mutex_);
  return free_bytes_;
}

void* Svm::Require(const HetcSite* site, size_t bytes, const char* what) {
  if (void* memory = Allocate(bytes)) return memory;
  Fail(site, acc_error_out_of_memory,
       "out of device memory: %s needs %zu bytes, and '%s' has %zu free", what, bytes,
       TextProperty(device_, CL_DEVICE_NAME).c_str(), FreeBytes());
}

void Svm::Write(const HetcSite* site, void* device, const void* host, size_t bytes) {
  Check(api.clEnqueueSVMMemcpy(queue_, CL_TRUE, device, host, bytes, 0, nullptr, nullptr), site,
        "a copy");
}

void Svm::Offer(const HetcSite* site, cl_kernel kernel, uint64_t& version) {
  const std::lock_guard lock(mutex_);
  if (version == version_) return;
  std::vector<void*> all;
  all.reserve(blocks_.size());
  for (const auto& [memory, block] : blocks_) all.push_back(block.allocation);
  Check(api.clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, all.size() * sizeof(void*),
                                all.data()),
        site, "giving the kernel its memory");
  version = version_;
}

bool Svm::Owns(const void* address) {
  const std::lock_guard lock(mutex_);
  auto block = blocks_.upper_bound(address);
  if (block == blocks_.begin()) return false;
  --block;
  return address < static_cast<const char*>(block->first) + block->second.bytes;
}

}  // namespace hetc::runtime::opencl
