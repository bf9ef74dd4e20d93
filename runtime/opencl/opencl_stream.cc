#include "runtime/opencl/opencl_stream.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "runtime/error.h"
#include "runtime/gpu/work_log.h"
#include "runtime/opencl/kernel_abi.h"
#include "runtime/opencl/kernel_output.h"

namespace hetc::runtime::opencl {
namespace {

constexpr char kOutputVariable[] = "HETC_OPENCL_OUTPUT_BYTES";
constexpr int64_t kDefaultOutputBytes = 1 << 20;
// Small variables are often on the stack, and gone before an asynchronous upload would read them.
constexpr size_t kLargestEagerUpload = 64 << 10;

constexpr uint64_t kCommandsInBatch = 4096;

// Negative if its command failed.
cl_int StatusOf(const Event& event) {
  cl_int status = CL_COMPLETE;
  Check(api.clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                           nullptr),
        nullptr, "testing a queue");
  return status;
}

// A stream's state, which its markers share. Only Finish and Test take the lock themselves.
class CommandQueue {
 public:
  CommandQueue(const HetcSite* site, Svm& svm) : svm_(svm), handle_(svm.NewQueue(site)) {}
  CommandQueue(const CommandQueue&) = delete;
  CommandQueue& operator=(const CommandQueue&) = delete;
  ~CommandQueue() {
    Finish(nullptr, Event(last_));
    svm_.Free(channel_);
    svm_.Free(parameter_);
    api.clReleaseCommandQueue(handle_);
  }

  Svm& svm() const { return svm_; }
  cl_command_queue handle() const { return handle_; }
  std::mutex& mutex() { return mutex_; }
  // Null if all work is known to be done.
  const Event& last() const { return last_; }

  // `command` takes the place for its event.
  template <typename Command>
  cl_int Enqueue(Command command) {
    cl_event event = nullptr;
    const cl_int result = command(&event);
    if (result != CL_SUCCESS) return result;
    last_ = Event(event, api.clReleaseEvent);
    const cl_int flushed = api.clFlush(handle_);
    return flushed == CL_SUCCESS && ++commands_ % kCommandsInBatch == 0 ? EndBatch() : flushed;
  }

  void Copy(const HetcSite* site, void* to, const void* from, size_t bytes, bool blocks) {
    if (bytes == 0) return;
    Check(Enqueue([&](cl_event* event) {
            return api.clEnqueueSVMMemcpy(handle_, blocks, to, from, bytes, 0, nullptr, event);
          }),
          site, "a copy");
  }

  void Send(const HetcSite* site, void* device, const void* host, size_t bytes) {
    while (!sent_.empty() && StatusOf(sent_.front().second) <= CL_COMPLETE) sent_.pop_front();
    if (bytes == 0) return;
    const auto* first = static_cast<const char*>(host);
    auto& [copy, event] = sent_.emplace_back(std::vector(first, first + bytes), nullptr);
    Copy(site, device, copy.data(), bytes, /*blocks=*/false);
    event = last_;
  }

  void Run(const Launch& launch) {
    const HetcSite* site = &launch.kernel->site;
    Kernel& kernel = *static_cast<Kernel*>(launch.loaded->function);
    const HetcSizes& sizes = launch.sizes;
    const std::lock_guard lock(kernel.mutex);
    SetArguments(launch, kernel);
    const size_t group[] = {static_cast<size_t>(sizes.lanes), static_cast<size_t>(sizes.workers),
                            1};
    const size_t all[] = {sizes.gangs[0] * group[0], sizes.gangs[1] * group[1],
                          sizes.gangs[2] * group[2]};
    const cl_int result = Enqueue([&](cl_event* event) {
      return api.clEnqueueNDRangeKernel(handle_, kernel.handle, 3, nullptr, all, group, 0, nullptr,
                                        event);
    });
    if (result != CL_SUCCESS) Check(result, site, DescribeLaunch(launch).c_str());
    last_kernel_ = site;
  }

  void Finish(const HetcSite* site, const Event& event) {
    if (event == nullptr) return;
    cl_event handle = event.get();
    const cl_int result = api.clWaitForEvents(1, &handle);
    const std::lock_guard lock(mutex_);
    if (result != CL_SUCCESS) FailWork(site, StatusOf(event) < 0 ? StatusOf(event) : result);
    Settle(site, event);
  }

  bool Test(const Event& event) {
    const cl_int status = StatusOf(event);
    if (status > CL_COMPLETE) return false;
    const std::lock_guard lock(mutex_);
    if (status < CL_COMPLETE) FailWork(nullptr, status);
    // Reading the channel would wait for the later work.
    if (event == last_) Settle(nullptr, event);
    return true;
  }

 private:
  // A driver may take any number of commands, so the sender stays at most two batches ahead.
  cl_int EndBatch() {
    const Event earlier = std::exchange(batch_end_, last_);
    cl_event handle = earlier.get();
    return handle != nullptr ? api.clWaitForEvents(1, &handle) : CL_SUCCESS;
  }

  [[noreturn]] void FailWork(const HetcSite* site, cl_int status) const {
    Fail(site != nullptr ? site : last_kernel_, acc_error_execution,
         "work failed on the OpenCL device: %s%s%s", Explain(status).c_str(),
         last_kernel_ != nullptr ? "; the last kernel launched is at " : "",
         last_kernel_ != nullptr ? Describe(last_kernel_).c_str() : "");
  }

  void Settle(const HetcSite* site, const Event& reached) {
    if (reached != last_ && reporters_.empty()) return;
    if (!reporters_.empty()) ReadChannel(site);
    last_ = nullptr;
    last_kernel_ = nullptr;  // Its library may be unloaded next.
    sent_.clear();
  }

  void SetArguments(const Launch& launch, Kernel& kernel) {
    const HetcSite* site = &launch.kernel->site;
    const auto set = [&](KernelArgument argument, size_t bytes, const void* value) {
      Check(api.clSetKernelArg(kernel.handle, argument, bytes, value), site, "passing an argument");
    };
    const auto set_address = [&](KernelArgument argument, const void* address) {
      Check(api.clSetKernelArgSVMPointer(kernel.handle, argument, address), site,
            "passing an address");
    };
    if (launch.parameter_bytes <= kLargestParameterByValue) {
      set(kParameterArgument, launch.parameter_bytes, launch.parameter);
    } else {
      set_address(kParameterArgument, SendParameter(site, launch));
    }
    set(kSharedArgument, launch.loaded->code->shared_bytes + kSharedAlignment, nullptr);
    if (channel_ == nullptr) OpenChannel(site);
    set_address(kChannelArgument, channel_);
    set_address(kDataArgument, kernel.data);
    if (kernel.reports && std::ranges::count(reporters_, site) == 0) reporters_.push_back(site);
    const uint32_t number = std::ranges::find(reporters_, site) - reporters_.begin() + 1;
    set(kSiteArgument, sizeof number, &number);
    svm_.Offer(site, kernel.handle, kernel.svm_version);
  }

  void* SendParameter(const HetcSite* site, const Launch& launch) {
    if (launch.parameter_bytes > parameter_bytes_) {
      if (cl_event user = last_.get())
        Check(api.clWaitForEvents(1, &user), site, "waiting for a queue");
      svm_.Free(parameter_);
      parameter_bytes_ = launch.parameter_bytes;
      parameter_ = svm_.Require(site, parameter_bytes_, "the region's arguments");
    }
    Send(site, parameter_, launch.parameter, launch.parameter_bytes);
    return parameter_;
  }

  void OpenChannel(const HetcSite* site) {
    const Channel empty = {static_cast<uint32_t>(
        IntegerFromEnvironment(kOutputVariable, 0, INT32_MAX).value_or(kDefaultOutputBytes))};
    channel_ = static_cast<Channel*>(
        svm_.Require(site, sizeof empty + empty.capacity, "the kernels' output"));
    Send(site, channel_, &empty, sizeof empty);
  }

  // Waits for all the work.
  void ReadChannel(const HetcSite* site) {
    Channel seen = {};
    Copy(site, &seen, channel_, sizeof seen, /*blocks=*/true);
    std::string records(std::min(seen.used, seen.capacity), '\0');
    Copy(site, records.data(), channel_ + 1, records.size(), /*blocks=*/true);
    const std::string text = FormatOutput(records);
    std::fwrite(text.data(), 1, text.size(), stdout);
    if (seen.lost_output != 0) {
      Warn(Format("some of the kernels' output is lost; %s is %u", kOutputVariable, seen.capacity));
    }
    if (seen.trapped != 0) {
      Fail(reporters_[std::min<size_t>(seen.trapped, reporters_.size()) - 1], acc_error_execution,
           "the kernel trapped on the OpenCL device");
    }
    const Channel empty = {seen.capacity};
    if (seen.used != 0 || seen.lost_output != 0)
      Copy(site, channel_, &empty, sizeof empty, /*blocks=*/true);
    reporters_.clear();
  }

  Svm& svm_;
  cl_command_queue handle_;
  std::mutex mutex_;
  Event last_;
  uint64_t commands_ = 0;
  Event batch_end_;
  const HetcSite* last_kernel_ = nullptr;
  std::deque<std::pair<std::vector<char>, Event>> sent_;
  Channel* channel_ = nullptr;
  std::vector<const HetcSite*> reporters_;  // The kernels that may have used it since it was read.
  void* parameter_ = nullptr;
  size_t parameter_bytes_ = 0;
};

class QueuePoint final : public Marker {
 public:
  QueuePoint(std::shared_ptr<CommandQueue> queue, Event event)
      : queue_(std::move(queue)), event_(std::move(event)) {}

  bool Reached() override { return queue_->Test(event_); }
  void Wait(const HetcSite* site) override { queue_->Finish(site, event_); }

  const Svm& svm() const { return queue_->svm(); }
  cl_event event() const { return event_.get(); }

 private:
  std::shared_ptr<CommandQueue> queue_;
  Event event_;
};

class OpenClStream final : public Stream {
 public:
  OpenClStream(const HetcSite* site, Svm& svm, bool asynchronous)
      : queue_(std::make_shared<CommandQueue>(site, svm)), asynchronous_(asynchronous) {}

  void Copy(const HetcSite* site, const Transfer& transfer) override {
    Svm* owner = transfer.direction == Direction::kOnDevice ? Svm::OwnerOf(transfer.to) : nullptr;
    const std::lock_guard lock(queue_->mutex());
    const bool is_eager = asynchronous_ && transfer.direction == Direction::kToDevice &&
                          transfer.rows * transfer.bytes <= kLargestEagerUpload &&
                          (queue_->last() == nullptr || StatusOf(queue_->last()) == CL_COMPLETE);
    for (size_t row = 0; row < transfer.rows; ++row) {
      void* to = static_cast<char*>(transfer.to) + row * transfer.pitch;
      const void* from = static_cast<const char*>(transfer.from) + row * transfer.pitch;
      if (owner == nullptr || owner == &queue_->svm()) {
        queue_->Copy(site, to, from, transfer.bytes, /*blocks=*/is_eager);
        continue;
      }
      // Devices share no context.
      std::vector<char> staged(transfer.bytes);
      queue_->Copy(site, staged.data(), from, staged.size(), /*blocks=*/true);
      owner->Write(site, to, staged.data(), staged.size());
    }
  }

  void Send(const HetcSite* site, void* device, const void* host, size_t bytes) override {
    const std::lock_guard lock(queue_->mutex());
    queue_->Send(site, device, host, bytes);
  }

  void Zero(const HetcSite* site, void* device, size_t bytes) override {
    if (bytes == 0) return;
    const char zero = 0;
    const std::lock_guard lock(queue_->mutex());
    Check(queue_->Enqueue([&](cl_event* event) {
      return api.clEnqueueSVMMemFill(queue_->handle(), device, &zero, 1, bytes, 0, nullptr, event);
    }),
          site, "zeroing memory");
  }

  void Run(const Launch& launch) override {
    const std::lock_guard lock(queue_->mutex());
    queue_->Run(launch);
  }

  std::shared_ptr<Marker> Mark() override {
    const Event last = Last();
    if (last == nullptr || queue_->Test(last)) return nullptr;
    return std::make_shared<QueuePoint>(queue_, last);
  }

  void After(const HetcSite* site, std::shared_ptr<Marker> marker) override {
    auto& point = static_cast<QueuePoint&>(*marker);
    if (&point.svm() != &queue_->svm()) return point.Wait(site);
    cl_event awaited = point.event();
    const std::lock_guard lock(queue_->mutex());
    Check(queue_->Enqueue([&](cl_event* event) {
      return api.clEnqueueBarrierWithWaitList(queue_->handle(), 1, &awaited, event);
    }),
          site, "making a queue wait");
  }

  void Synchronize(const HetcSite* site) override { queue_->Finish(site, Last()); }

 private:
  Event Last() {
    const std::lock_guard lock(queue_->mutex());
    return queue_->last();
  }

  std::shared_ptr<CommandQueue> queue_;
  bool asynchronous_;
};

}  // namespace

std::unique_ptr<Stream> NewStream(const HetcSite* site, Svm& svm, bool asynchronous) {
  return std::make_unique<OpenClStream>(site, svm, asynchronous);
}

}  // namespace hetc::runtime::opencl
