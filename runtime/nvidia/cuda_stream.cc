#include "runtime/nvidia/cuda_stream.h"

#include <cstdint>

#include "runtime/error.h"
#include "runtime/gpu/staged_stream.h"
#include "runtime/gpu/work_log.h"

namespace hetc::runtime::cuda {
namespace {

class Event final : public Timestamp {
 public:
  Event(const HetcSite* site, Handle context, Handle stream, WorkLog& log, bool is_timed)
      : context_(context), log_(log), submitted_(log.submitted()) {
    Bind(site, context_);
    Check(driver.cuEventCreate(&event_, is_timed ? 0 : kEventDisableTiming), site,
          "making an event");
    Check(driver.cuEventRecord(event_, stream), site, "recording an event");
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() override { driver.cuEventDestroy(event_); }

  Handle handle() const { return event_; }

  bool Reached() override {
    Bind(nullptr, context_);
    const Result result = driver.cuEventQuery(event_);
    if (result == kNotReady) return false;
    Check(result, nullptr, "testing a queue");
    return true;
  }
  void Wait(const HetcSite* site) override {
    Bind(site, context_);
    Check(driver.cuEventSynchronize(event_), site, "waiting for a queue");
    log_.Finish(submitted_);
  }
  double SecondsAfter(const Timestamp& earlier) const override {
    float milliseconds = 0;
    Check(
        driver.cuEventElapsedTime(&milliseconds, static_cast<const Event&>(earlier).event_, event_),
        nullptr, "timing a queue");
    return 1e-3 * milliseconds;
  }

 private:
  Handle context_;
  Handle event_ = nullptr;
  WorkLog& log_;
  uint64_t submitted_;
};

class CudaStream final : public StagedStream {
 public:
  CudaStream(const HetcSite* site, Handle context, PinnedBuffers& buffers, bool asynchronous)
      : StagedStream(buffers, asynchronous), context_(context) {
    if (!asynchronous) return;
    Bind(site, context_);
    Check(driver.cuStreamCreate(&stream_, kStreamNonBlocking), site, "making a stream");
  }
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;
  ~CudaStream() override {
    if (stream_ != nullptr) driver.cuStreamDestroy(stream_);
  }

  void Zero(const HetcSite* site, void* device, size_t bytes) override {
    Bind(site, context_);
    Check(driver.cuMemsetD8Async(device, 0, bytes, stream_), site, "zeroing memory");
    log().Add();
  }

  void Run(const Launch& launch) override {
    const HetcSite* site = &launch.kernel->site;
    const HetcSizes& sizes = launch.sizes;
    // The driver takes the size of the one parameter from the kernel.
    void* parameters[] = {const_cast<void*>(launch.parameter)};
    Bind(site, context_);
    const Result result = driver.cuLaunchKernel(
        launch.loaded->function, sizes.gangs[0], sizes.gangs[1], sizes.gangs[2], sizes.lanes,
        sizes.workers, 1, launch.loaded->code->shared_bytes, stream_, parameters, nullptr);
    if (result != kSuccess) Check(result, site, DescribeLaunch(launch).c_str());
    log().Add(site);
    if (launches_block_) Synchronize(site);
  }

  void After(const HetcSite* site, std::shared_ptr<Marker> marker) override {
    Bind(site, context_);
    Check(driver.cuStreamWaitEvent(stream_, static_cast<Event&>(*marker).handle(), 0), site,
          "making a queue wait");
    log().Add();
  }

  std::shared_ptr<Timestamp> Stamp() override {
    return std::make_shared<Event>(nullptr, context_, stream_, log(), /*is_timed=*/true);
  }

 private:
  void* handle() const override { return stream_; }

  bool IsPageable(const void* host) override {
    int attribute = kPointerMemoryType;
    unsigned type = 0;
    void* value = &type;
    Bind(nullptr, context_);
    // It succeeds for any address.
    Check(driver.cuPointerGetAttributes(1, &attribute, &value, host), nullptr,
          "looking up an address");
    return type == 0;
  }

  void Move(const HetcSite* site, const PitchedTransfer& t) override {
    Bind(site, context_);
    if (t.rows > 1 && t.to_pitch <= INT32_MAX && t.from_pitch <= INT32_MAX &&
        t.direction != Direction::kOnDevice) {
      return Check(MoveRows(t), site, "a strided copy");
    }
    const auto copy = t.direction == Direction::kToDevice ? driver.cuMemcpyHtoDAsync
                      : t.direction == Direction::kToHost ? driver.cuMemcpyDtoHAsync
                                                          : driver.cuMemcpyAsync;
    for (size_t row = 0; row < t.rows; ++row) {
      Check(copy(t.to + row * t.to_pitch, t.from + row * t.from_pitch, t.bytes, stream_), site,
            "a copy");
    }
  }

  Result MoveRows(const PitchedTransfer& t) const {
    const auto side = [](const void* memory, size_t pitch, bool on_device) {
      return on_device ? Copy2D::Side{0, 0, kMemoryDevice, nullptr, memory, nullptr, pitch}
                       : Copy2D::Side{0, 0, kMemoryHost, memory, nullptr, nullptr, pitch};
    };
    const bool to_device = t.direction == Direction::kToDevice;
    const Copy2D copy = {side(t.from, t.from_pitch, !to_device), side(t.to, t.to_pitch, to_device),
                         t.bytes, t.rows};
    return driver.cuMemcpy2DAsync(&copy, stream_);
  }

  void Call(const HetcSite* site, void (*function)(void*), void* argument) override {
    Bind(site, context_);
    Check(driver.cuLaunchHostFunc(stream_, function, argument), site, "queueing a copy");
  }

  std::shared_ptr<Marker> Record(const HetcSite* site) override {
    return std::make_shared<Event>(site, context_, stream_, log(), /*is_timed=*/false);
  }

  bool IsBusy() override {
    Bind(nullptr, context_);
    return driver.cuStreamQuery(stream_) == kNotReady;
  }

  void Await(const HetcSite* site) override {
    Bind(site, context_);
    Check(driver.cuStreamSynchronize(stream_), site, "waiting for the device");
  }

  Handle context_;
  Handle stream_ = nullptr;
  const bool launches_block_ = LaunchesBlock("CUDA_LAUNCH_BLOCKING");
};

}  // namespace

void Bind(const HetcSite* site, Handle context) {
  Handle current = nullptr;
  if (driver.cuCtxGetCurrent(&current) == kSuccess && current == context) return;
  Check(driver.cuCtxSetCurrent(context), site, "selecting the device");
}

std::unique_ptr<Stream> NewStream(const HetcSite* site, Handle context, PinnedBuffers& buffers,
                                  bool asynchronous) {
  return std::make_unique<CudaStream>(site, context, buffers, asynchronous);
}

}  // namespace hetc::runtime::cuda
