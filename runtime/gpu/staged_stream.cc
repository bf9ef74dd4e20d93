#include "runtime/gpu/staged_stream.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <list>
#include <optional>
#include <utility>

#include "runtime/cpu/team.h"
#include "runtime/data/section.h"
#include "runtime/immortal.h"

namespace hetc::runtime {
namespace {

// Drivers put an upload of this size among the stream's commands, and do not wait.
constexpr size_t kSmallBytes = size_t{64} << 10;
// A synchronous transfer gains from buffers once one can be filled while another moves.
constexpr size_t kLeastPipelinedBytes = 2 * PinnedBuffers::kBytes;
// A larger asynchronous upload would hold the host up, so its source is read in its turn.
constexpr size_t kMostBytesReadAtOnce = size_t{32} << 20;
constexpr size_t kMostOwnBytes = size_t{16} << 20;
constexpr size_t kBuffersOfPipeline = 3;
constexpr size_t kBuffersOfQueues = 32;

size_t BytesOf(const PitchedTransfer& transfer) { return transfer.bytes * transfer.rows; }
bool IsUpload(const PitchedTransfer& transfer) {
  return transfer.direction == Direction::kToDevice;
}

Rows HostSideOf(const PitchedTransfer& t) {
  return IsUpload(t) ? Rows{AddressOf(t.from), t.bytes, t.rows, t.from_pitch}
                     : Rows{AddressOf(t.to), t.bytes, t.rows, t.to_pitch};
}

// Whole rows, or parts of one, of at most `most_bytes`.
std::vector<PitchedTransfer> Cut(const PitchedTransfer& whole, size_t most_bytes) {
  const size_t rows = std::max<size_t>(most_bytes / whole.bytes, 1);
  std::vector<PitchedTransfer> pieces;
  for (size_t row = 0; row < whole.rows; row += rows) {
    for (size_t offset = 0; offset < whole.bytes; offset += most_bytes) {
      PitchedTransfer& piece = pieces.emplace_back(whole);
      piece.to += row * whole.to_pitch + offset;
      piece.from += row * whole.from_pitch + offset;
      piece.bytes = std::min(most_bytes, whole.bytes - offset);
      piece.rows = std::min(rows, whole.rows - row);
    }
  }
  return pieces;
}

// A transfer by way of a buffer, in which its rows have no gaps.
struct Legs {
  Legs(const PitchedTransfer& transfer, void* buffer) : by_host(transfer), by_device(transfer) {
    PitchedTransfer& first = IsUpload(transfer) ? by_host : by_device;
    PitchedTransfer& second = IsUpload(transfer) ? by_device : by_host;
    second.from = first.to = static_cast<char*>(buffer);
    second.from_pitch = first.to_pitch = transfer.bytes;
  }

  PitchedTransfer by_host;
  PitchedTransfer by_device;
};

// One core copies at a fraction of the speed of the GPU's link.
void CopyOnHost(const PitchedTransfer& transfer) {
  constexpr size_t kBytesOfCore = size_t{512} << 10;
  const auto copy = [](const void* pieces, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const PitchedTransfer& t = static_cast<const PitchedTransfer*>(pieces)[i];
      for (size_t row = 0; row < t.rows; ++row) {
        std::memcpy(t.to + row * t.to_pitch, t.from + row * t.from_pitch, t.bytes);
      }
    }
  };
  if (BytesOf(transfer) < 2 * kBytesOfCore) return copy(&transfer, 0, 1);
  const std::vector<PitchedTransfer> pieces = Cut(transfer, kBytesOfCore);
  RunOnTeam(static_cast<int64_t>(pieces.size()), copy, pieces.data());
}

// The host memory that queued downloads have yet to write.
class Arrivals {
 public:
  using Entry = std::list<Rows>::iterator;

  Entry Add(const Rows& rows) {
    const std::lock_guard lock(mutex_);
    return expected_.insert(expected_.end(), rows);
  }
  void Remove(Entry entry) {
    const std::lock_guard lock(mutex_);
    expected_.erase(entry);
  }
  bool Overlap(const Rows& rows) {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(expected_, [&](const Rows& other) {
      return other.begin < rows.end() && rows.begin < other.end();
    });
  }

 private:
  std::mutex mutex_;
  std::list<Rows> expected_;
};

// The host's leg of a transfer, as work of a stream.
struct Errand {
  static void Run(void* argument) {
    const std::unique_ptr<Errand> errand(static_cast<Errand*>(argument));
    CopyOnHost(errand->transfer);
    if (errand->arrival) Immortal<Arrivals>().Remove(*errand->arrival);
  }

  PitchedTransfer transfer;
  std::optional<Arrivals::Entry> arrival;
};

}  // namespace

void StagedStream::Copy(const HetcSite* site, const Transfer& transfer) {
  const PitchedTransfer whole = {transfer.direction,
                                 static_cast<char*>(transfer.to),
                                 static_cast<const char*>(transfer.from),
                                 transfer.bytes,
                                 transfer.rows,
                                 transfer.pitch,
                                 transfer.pitch};
  if (BytesOf(whole) == 0) return;
  if (whole.direction == Direction::kOnDevice) return Submit(site, whole);
  const std::lock_guard lock(mutex_);
  if (asynchronous_) {
    if (IsUpload(whole) && Immortal<Arrivals>().Overlap(HostSideOf(whole))) {
      return CopyInTurn(site, whole);
    }
    if (!IsWorthStaging(whole)) return Submit(site, whole);
    const bool reads_now = IsUpload(whole) && BytesOf(whole) <= kMostBytesReadAtOnce;
    return reads_now ? UploadNow(site, whole) : CopyInTurn(site, whole);
  }
  if (!IsUpload(whole) && Collect(site, whole)) return;
  if (!collected_.empty()) Drain(site);
  if (!IsWorthStaging(whole)) return Submit(site, whole);
  IsUpload(whole) ? UploadNow(site, whole) : DownloadNow(site, whole);
}

void StagedStream::Send(const HetcSite* site, void* device, const void* host, size_t bytes) {
  const PitchedTransfer upload = {Direction::kToDevice, static_cast<char*>(device),
                                  static_cast<const char*>(host), bytes, 1};
  if (bytes == 0) return;
  IsSmallUpload(upload) ? UploadThrough(site, upload, nullptr) : UploadNow(site, upload);
}

std::shared_ptr<Marker> StagedStream::Mark() {
  if (asynchronous_ && !KnownIdle() && IsBusy()) return Record(nullptr);
  // Reports a fault, and writes out what kernels have printed.
  Synchronize(nullptr);
  return nullptr;
}

void StagedStream::Synchronize(const HetcSite* site) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (!asynchronous_) lock.lock();
  Drain(site);
}

bool StagedStream::MayWrite(const void* host) {
  return Immortal<Arrivals>().Overlap({AddressOf(host), 1}) || MayReach(host);
}

void* StagedStream::Native() {
  lent_ = true;
  return handle();
}

void StagedStream::Submit(const HetcSite* site, const PitchedTransfer& transfer) {
  Move(site, transfer);
  log_.Add();
}

void StagedStream::Drain(const HetcSite* site) {
  if (!KnownIdle()) {
    const uint64_t submitted = log_.submitted();
    Await(site);
    log_.Finish(submitted);
  }
  if (asynchronous_) return;
  for (const PitchedTransfer& transfer : collected_) CopyOnHost(transfer);
  collected_.clear();
  collected_bytes_ = 0;
}

bool StagedStream::IsSmallUpload(const PitchedTransfer& transfer) const {
  return (queues_small_uploads_ || !asynchronous_) && IsUpload(transfer) && transfer.rows == 1 &&
         transfer.bytes <= kSmallBytes;
}

bool StagedStream::IsWorthStaging(const PitchedTransfer& transfer) {
  const bool driver_does_well =
      asynchronous_ ? IsSmallUpload(transfer) : BytesOf(transfer) < kLeastPipelinedBytes;
  const Rows host = HostSideOf(transfer);
  return !driver_does_well && IsPageable(PointerTo(host.begin)) &&
         IsPageable(PointerTo(host.end() - 1));
}

// Queued work may still use the buffer that it replaces, so that stays; it is much smaller.
bool StagedStream::ReserveOwnBuffer(size_t bytes) {
  if (own_bytes_ < std::min(bytes, kMostOwnBytes)) {
    const size_t size =
        std::clamp(std::max(std::bit_ceil(bytes), 4 * own_bytes_), kSmallBytes, kMostOwnBytes);
    if (void* buffer = buffers_.Pin(size)) {
      own_buffer_ = static_cast<char*>(buffer);
      own_bytes_ = size;
    }
  }
  return own_buffer_ != nullptr;
}

// So a directive waits once for all its small downloads, such as the results of reductions.
bool StagedStream::Collect(const HetcSite* site, const PitchedTransfer& download) {
  if (collected_bytes_ + BytesOf(download) > kSmallBytes || !ReserveOwnBuffer(kSmallBytes)) {
    return false;
  }
  const Legs legs(download, own_buffer_ + collected_bytes_);
  Submit(site, legs.by_device);
  collected_.push_back(legs.by_host);
  collected_bytes_ += (BytesOf(download) + 15) / 16 * 16;
  return true;
}

// Without a pinned buffer it still takes a copy: the driver would read a pinned source only later.
void StagedStream::UploadThrough(const HetcSite* site, const PitchedTransfer& upload,
                                 void* pinned) {
  std::vector<char> pageable(pinned == nullptr ? BytesOf(upload) : 0);
  const Legs legs(upload, pinned != nullptr ? pinned : pageable.data());
  CopyOnHost(legs.by_host);
  Submit(site, legs.by_device);
}

void StagedStream::UploadNow(const HetcSite* site, const PitchedTransfer& upload) {
  for (const PitchedTransfer& piece : Cut(upload, PinnedBuffers::kBytes)) {
    void* buffer = buffers_.Borrow(site, asynchronous_ ? kBuffersOfQueues : kBuffersOfPipeline);
    UploadThrough(site, piece, buffer);
    if (buffer != nullptr) buffers_.Return(buffer, Record(site));
  }
}

void StagedStream::DownloadNow(const HetcSite* site, const PitchedTransfer& download) {
  PitchedTransfer moving = {};
  std::shared_ptr<Marker> moved;
  const auto unpack = [&] {
    if (moved == nullptr) return;
    std::exchange(moved, nullptr)->Wait(site);
    CopyOnHost(moving);
    buffers_.Return(const_cast<char*>(moving.from), nullptr);
  };
  for (const PitchedTransfer& piece : Cut(download, PinnedBuffers::kBytes)) {
    void* buffer = buffers_.Borrow(site, kBuffersOfPipeline);
    if (buffer == nullptr) {
      Submit(site, piece);
      continue;
    }
    const Legs legs(piece, buffer);
    Submit(site, legs.by_device);
    std::shared_ptr<Marker> next = Record(site);
    unpack();
    moving = legs.by_host;
    moved = std::move(next);
  }
  unpack();
}

// Both legs are work of the stream, so one buffer serves however much is queued, and whoever waits
// for the stream finds the data in place.
void StagedStream::CopyInTurn(const HetcSite* site, const PitchedTransfer& transfer) {
  if (!ReserveOwnBuffer(BytesOf(transfer))) {
    Drain(site);
    return Submit(site, transfer);
  }
  for (const PitchedTransfer& piece : Cut(transfer, own_bytes_)) {
    const Legs legs(piece, own_buffer_);
    if (IsUpload(piece)) {
      Call(site, Errand::Run, new Errand{legs.by_host});
      Submit(site, legs.by_device);
    } else {
      Move(site, legs.by_device);
      Call(site, Errand::Run,
           new Errand{legs.by_host, Immortal<Arrivals>().Add(HostSideOf(piece))});
      log_.Add();
    }
  }
}

}  // namespace hetc::runtime
