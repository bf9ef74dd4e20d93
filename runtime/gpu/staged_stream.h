// The part of a GPU's stream that is the same for every vendor. Drivers copy ordinary host memory
// slowly and block the host for it, so this sends such transfers through pinned buffers.
// The program's own memory is never pinned: the program may free it at any time.

#ifndef HETC_RUNTIME_GPU_STAGED_STREAM_H_
#define HETC_RUNTIME_GPU_STAGED_STREAM_H_

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/abi.h"
#include "runtime/device.h"
#include "runtime/gpu/pinned_buffers.h"
#include "runtime/gpu/work_log.h"

namespace hetc::runtime {

// `rows` runs of `bytes`, with a pitch for each side.
struct PitchedTransfer {
  Direction direction;
  char* to;
  const char* from;
  size_t bytes;
  size_t rows;
  size_t to_pitch;
  size_t from_pitch;
};

class StagedStream : public Stream {
 public:
  void Copy(const HetcSite* site, const Transfer& transfer) final;
  void Send(const HetcSite* site, void* device, const void* host, size_t bytes) final;
  std::shared_ptr<Marker> Mark() final;
  void Synchronize(const HetcSite* site) final;
  bool MayReach(const void* host) final { return !IsPageable(host); }
  bool MayWrite(const void* host) final;
  void* Native() final;

 protected:
  // `queues_small_uploads`: the driver copies their pageable source, and does not wait for the
  // stream.
  StagedStream(PinnedBuffers& buffers, bool asynchronous, bool queues_small_uploads = true)
      : buffers_(buffers),
        asynchronous_(asynchronous),
        queues_small_uploads_(queues_small_uploads) {}

  // The vendor's stream adds the work of Zero, Run and After.
  WorkLog& log() const { return log_; }

 private:
  // Each of these is one call of the driver.
  virtual void* handle() const = 0;
  // False for memory that the driver has pinned or manages.
  virtual bool IsPageable(const void* host) = 0;
  // It has read pageable memory when it returns.
  virtual void Move(const HetcSite* site, const PitchedTransfer& transfer) = 0;
  // A thread of the driver calls `function` in its turn, and later work waits for it.
  virtual void Call(const HetcSite* site, void (*function)(void*), void* argument) = 0;
  // The end of the work so far. Waiting for it finishes that work in the log.
  virtual std::shared_ptr<Marker> Record(const HetcSite* site) = 0;
  virtual bool IsBusy() = 0;
  virtual void Await(const HetcSite* site) = 0;

  bool KnownIdle() const { return !lent_ && log_.AllFinished(); }
  void Submit(const HetcSite* site, const PitchedTransfer& transfer);
  void Drain(const HetcSite* site);

  bool IsSmallUpload(const PitchedTransfer& transfer) const;
  bool IsWorthStaging(const PitchedTransfer& transfer);
  bool ReserveOwnBuffer(size_t bytes);
  bool Collect(const HetcSite* site, const PitchedTransfer& download);
  void UploadThrough(const HetcSite* site, const PitchedTransfer& upload, void* pinned);
  void UploadNow(const HetcSite* site, const PitchedTransfer& upload);
  void DownloadNow(const HetcSite* site, const PitchedTransfer& download);
  void CopyInTurn(const HetcSite* site, const PitchedTransfer& transfer);

  PinnedBuffers& buffers_;
  const bool asynchronous_;
  const bool queues_small_uploads_;
  WorkLog& log_ = WorkLog::New();
  std::atomic<bool> lent_ = false;  // Others may put work on it.

  std::mutex mutex_;
  char* own_buffer_ = nullptr;
  size_t own_bytes_ = 0;
  // On a synchronous stream: from the own buffer to the program's memory, once the stream is idle.
  std::vector<PitchedTransfer> collected_;
  size_t collected_bytes_ = 0;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_GPU_STAGED_STREAM_H_
