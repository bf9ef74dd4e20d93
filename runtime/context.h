// One device with all that the runtime keeps for it: queues, memory and data. It starts on first
// use, may be shut down and started again, and is never destroyed.

#ifndef HETC_RUNTIME_CONTEXT_H_
#define HETC_RUNTIME_CONTEXT_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "runtime/abi.h"
#include "runtime/data/data_environment.h"
#include "runtime/device.h"
#include "runtime/fork.h"
#include "runtime/library.h"
#include "runtime/memory_pool.h"
#include "runtime/queue.h"

namespace hetc::runtime {

// Records static data, which each context maps when it next starts or calls MapDeclaredData.
void DeclareData(const HetcSite* site, std::span<const HetcOperand> operands);
void ForgetDeclaredData(const Library& library);

class Context {
 public:
  Context(int32_t type, int number, std::unique_ptr<Device> device);

  int32_t type() const { return type_; }
  int number() const { return number_; }
  bool started() const { return started_.load(std::memory_order_acquire) && !IsParents(); }
  // A GPU's driver serves only the process that opened it, and not the child of a fork.
  bool IsParents() const { return is_gpu_ && fork_depth_ != fork_depth; }
  void RequireOwn(const HetcSite* site) const {
    if (IsParents()) [[unlikely]] {
      FailAsParents(site);
    }
  }
  Device& device() { return *device_; }
  QueueSet& queues() { return queues_; }
  MemoryPool& pool() { return pool_; }
  DataEnvironment& data() { return data_; }

  Context& Start(const HetcSite* site) {
    if (!started()) [[unlikely]] {
      StartOnce(site);
    }
    return *this;
  }
  // Finishes queued work, ends all mappings and gives their memory back.
  void ShutDown(const HetcSite* site);
  // Does nothing unless the device has started.
  void MapDeclaredData();
  // Ends the mappings of the library's variables. Its work is finished.
  void Outlive(const Library& library);

 private:
  AtFork at_fork() const { return is_gpu_ ? AtFork::kIgnored : AtFork::kHeld; }
  void StartOnce(const HetcSite* site);
  [[noreturn]] void FailAsParents(const HetcSite* site) const;

  const int32_t type_;
  const int number_;
  const bool is_gpu_;
  const int fork_depth_ = fork_depth;
  const std::unique_ptr<Device> device_;
  QueueSet queues_;
  MemoryPool pool_;
  DataEnvironment data_;
  RecursiveMutex mutex_;  // Callbacks may use the device that is starting.
  bool usable_ = false;   // By the thread that holds the mutex.
  std::atomic<bool> started_ = false;
  size_t mapped_declarations_ = 0;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_CONTEXT_H_
