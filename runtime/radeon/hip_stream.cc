#include "runtime/radeon/hip_stream.h"

#include <functional>

#include "runtime/data/section.h"
#include "runtime/gpu/staged_stream.h"
#include "runtime/gpu/work_log.h"
#include "runtime/radeon/hip_runtime.h"

namespace hetc::runtime::hip {
namespace {

class Event final : public Marker {
 public:
  Event(const HetcSite* site, Handle stream, WorkLog& log)
      : log_(log), submitted_(log.submitted()) {
    Check(library.hipEventCreateWithFlags(&event_, kEventDisableTiming), site, "making an event");
    Check(library.hipEventRecord(event_, stream), site, "recording an event");
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() override { library.hipEventDestroy(event_); }

  Handle handle() const { return event_; }

  bool Reached() override {
    const Result result = library.hipEventQuery(event_);
    if (result != kNotReady) Check(result, nullptr, "testing a queue");
    return result != kNotReady;
  }
  void Wait(const HetcSite* site) override {
    Check(library.hipEventSynchronize(event_), site, "waiting for a queue");
    log_.Finish(submitted_);
  }

 private:
  Handle event_ = nullptr;
  WorkLog& log_;
  uint64_t submitted_;
};

class HipStream final : public StagedStream {
 public:
  // HIP holds the host up for any copy from pageable memory, however small.
  HipStream(const HetcSite* site, int ordinal, PinnedBuffers& buffers, bool asynchronous)
      : StagedStream(buffers, asynchronous, /*queues_small_uploads=*/false), ordinal_(ordinal) {
    if (!asynchronous) return;
    Bind(site, ordinal_);
    Check(library.hipStreamCreateWithFlags(&stream_, kStreamNonBlocking), site, "making a stream");
  }
  HipStream(const HipStream&) = delete;
  HipStream& operator=(const HipStream&) = delete;
  ~HipStream() override {
    if (stream_ != nullptr) library.hipStreamDestroy(stream_);
  }

  void Zero(const HetcSite* site, void* device, size_t bytes) override {
    Check(library.hipMemsetAsync(device, 0, bytes, Bound(site)), site, "zeroing memory");
    log().Add();
  }

  void Run(const Launch& launch) override {
    const HetcSite* site = &launch.kernel->site;
    const HetcSizes& sizes = launch.sizes;
    size_t bytes = launch.parameter_bytes;
    void* kernarg[] = {PointerTo(kLaunchBuffer), const_cast<void*>(launch.parameter),
                       PointerTo(kLaunchBufferSize), &bytes, PointerTo(kLaunchEnd)};
    const Result result = library.hipModuleLaunchKernel(
        launch.loaded->function, sizes.gangs[0], sizes.gangs[1], sizes.gangs[2], sizes.lanes,
        sizes.workers, 1, launch.loaded->code->shared_bytes, Bound(site), nullptr, kernarg);
    if (result != kSuccess) Check(result, site, DescribeLaunch(launch).c_str());
    log().Add(site);
    if (launches_block_) Synchronize(site);
  }

  void After(const HetcSite* site, std::shared_ptr<Marker> marker) override {
    Check(library.hipStreamWaitEvent(Bound(site), static_cast<Event&>(*marker).handle(), 0), site,
          "making a queue wait");
    log().Add();
  }

 private:
  // The null stream is the current GPU's.
  Handle Bound(const HetcSite* site) const {
    Bind(site, ordinal_);
    return stream_;
  }

  void* handle() const override { return stream_; }

  // Of such memory, ROCm 5 gives an error, and later releases no address.
  bool IsPageable(const void* host) override {
    PointerAttributes known = {};
    const Result result = library.hipPointerGetAttributes(&known, host);
    if (result == kInvalidValue) return true;
    Check(result, nullptr, "looking up an address");
    return known.on_device == nullptr && known.is_managed == 0;
  }

  void Move(const HetcSite* site, const PitchedTransfer& t) override {
    const int kind = t.direction == Direction::kToDevice ? kCopyToDevice
                     : t.direction == Direction::kToHost ? kCopyToHost
                                                         : kCopyOnDevice;
    if (t.rows == 1) {
      return Check(library.hipMemcpyAsync(t.to, t.from, t.bytes, kind, Bound(site)), site,
                   "a copy");
    }
    Check(library.hipMemcpy2DAsync(t.to, t.to_pitch, t.from, t.from_pitch, t.bytes, t.rows, kind,
                                   Bound(site)),
          site, "a strided copy");
    // Only for plain copies does HIP promise to have read pageable memory.
    if (kind == kCopyToDevice && IsPageable(t.from)) Await(site);
  }

  // hipLaunchHostFunc is not in all of ROCm 5.
  void Call(const HetcSite* site, void (*function)(void*), void* argument) override {
    using Work = std::function<void()>;
    const Callback run = [](Handle, Result, void* work) {
      (*std::unique_ptr<Work>(static_cast<Work*>(work)))();
    };
    Check(library.hipStreamAddCallback(Bound(site), run, new Work([=] { function(argument); }), 0),
          site, "queueing a copy");
  }

  std::shared_ptr<Marker> Record(const HetcSite* site) override {
    return std::make_shared<Event>(site, Bound(site), log());
  }

  bool IsBusy() override { return library.hipStreamQuery(Bound(nullptr)) == kNotReady; }

  void Await(const HetcSite* site) override {
    Check(library.hipStreamSynchronize(Bound(site)), site, "waiting for the device");
  }

  int ordinal_;
  Handle stream_ = nullptr;
  const bool launches_block_ = LaunchesBlock("HIP_LAUNCH_BLOCKING");
};

}  // namespace

std::unique_ptr<Stream> NewStream(const HetcSite* site, int ordinal, PinnedBuffers& buffers,
                                  bool asynchronous) {
  return std::make_unique<HipStream>(site, ordinal, buffers, asynchronous);
}

}  // namespace hetc::runtime::hip
