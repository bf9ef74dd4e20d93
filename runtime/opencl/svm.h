// One OpenCL device's context, and its shared virtual memory. Such memory has real
// addresses, so kernels can follow pointers that are stored in it.

#ifndef HETC_RUNTIME_OPENCL_SVM_H_
#define HETC_RUNTIME_OPENCL_SVM_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "runtime/opencl/opencl_api.h"

namespace hetc::runtime::opencl {

class Svm {
 public:
  // It is never destroyed.
  Svm(const HetcSite* site, cl_device_id device);

  // Whose memory that is, or null.
  static Svm* OwnerOf(const void* address);

  cl_context context() const { return context_; }
  cl_device_id device() const { return device_; }
  cl_command_queue NewQueue(const HetcSite* site) const;

  // As Device's.
  void* Allocate(size_t bytes, bool is_managed = false);
  void Free(void* memory);
  size_t FreeBytes();
  // For the back end's own use; `what` is for the message if there is no room.
  void* Require(const HetcSite* site, size_t bytes, const char* what);
  // Is done on return, whatever the streams do.
  void Write(const HetcSite* site, void* device, const void* host, size_t bytes);

  // Tells the driver that the kernel may touch any block. `version` saves repeating that.
  void Offer(const HetcSite* site, cl_kernel kernel, uint64_t& version);

 private:
  struct Block {
    void* allocation;
    size_t bytes;
  };

  bool Owns(const void* address);

  cl_device_id device_;
  cl_context context_;
  cl_command_queue queue_;
  size_t largest_bytes_;
  Svm* next_ = nullptr;
  std::mutex mutex_;
  std::map<const void*, Block> blocks_;
  size_t free_bytes_;
  uint64_t version_ = 1;
};

}  // namespace hetc::runtime::opencl

#endif  // HETC_RUNTIME_OPENCL_SVM_H_
