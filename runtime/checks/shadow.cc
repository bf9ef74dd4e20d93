#include "runtime/checks/shadow.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/emu/block.h"
#include "runtime/error.h"

namespace hetc::runtime::checks {
namespace {

constexpr size_t kWordBytes = 8;

char ByteAt(Address address) { return *static_cast<const char*>(PointerTo(address)); }
Address WordOf(Address address) { return address & ~(kWordBytes - 1); }

}  // namespace

template <typename T>
Shadow::Array<T> Shadow::NewArray(size_t count) {
  Array<T> array(static_cast<T*>(std::calloc(count, sizeof(T))));
  if (array == nullptr) {
    Fail(nullptr, acc_error_out_of_memory, "HETC_CHECK has no memory for its %zu bytes of records",
         count * sizeof(T));
  }
  return array;
}

Shadow::Shadow(Address begin, size_t bytes, bool starts_unwritten)
    : begin_(begin),
      end_(begin + bytes),
      starts_unwritten_(starts_unwritten),
      bytes_(NewArray<Byte>(bytes)) {}

void Shadow::NoteWritten(Address address, size_t bytes, const char* host) {
  Byte* first = &bytes_[address - begin_];
  for (size_t i = 0; i < bytes; ++i) {
    first[i] = host != nullptr ? Byte{kWrittenWithHost, host[i]} : Byte{kWritten};
  }
}

void Shadow::NoteUnwritten(Address address, size_t bytes) {
  std::fill_n(&bytes_[address - begin_], bytes, Byte{kUnwritten});
}

void Shadow::NoteDownload(Address address, size_t bytes) {
  for (Address at = address; at < address + bytes; ++at) {
    if (!IsUnwritten(at, 1)) bytes_[at - begin_] = {kWrittenWithHost, ByteAt(at)};
  }
}

void Shadow::ForgetHost() {
  launch = 0;
  for (Byte& byte : std::span(bytes_.get(), end_ - begin_)) {
    if (byte.state == kWrittenWithHost) byte.state = kWritten;
  }
}

bool Shadow::HasUnwrittenState(Address address) const {
  const State state = bytes_[address - begin_].state;
  return state == kUnwritten || (state == kAsAtFirst && starts_unwritten_);
}

bool Shadow::IsUnwritten(Address address, size_t bytes) const {
  for (size_t i = 0; i < bytes; ++i) {
    if (!HasUnwrittenState(address + i)) return false;
  }
  // CUDA kernels and libraries write unseen. One byte of theirs may look new, but hardly a word.
  const Address end = std::min(end_, WordOf(address + bytes + kWordBytes - 1));
  for (Address at = std::max(begin_, WordOf(address)); at < end; ++at) {
    if (HasUnwrittenState(at) && ByteAt(at) != kGarbageByte) return false;
  }
  return true;
}

bool Shadow::IsStale(Address address, size_t bytes, const char* host) const {
  const Byte* first = &bytes_[address - begin_];
  for (size_t i = 0; i < bytes; ++i) {
    if (host[i] != first[i].host && first[i].state == kWrittenWithHost &&
        host[i] != ByteAt(address + i)) {
      return true;
    }
  }
  return false;
}

std::span<Touches> Shadow::TouchesOf(Address address, size_t bytes) {
  const int shift = std::countr_zero(address | bytes | kWordBytes);
  if (touches_ == nullptr || shift < shift_) Refine(shift);
  return {&touches_[(address - WordOf(begin_)) >> shift_], bytes >> shift_};
}

void Shadow::Refine(int shift) {
  const size_t count = ((end_ - WordOf(begin_)) >> shift) + 1;
  const Array<Touches> coarse = std::exchange(touches_, NewArray<Touches>(count));
  for (size_t i = 0; coarse != nullptr && i < count; ++i) {
    const Touches& old = coarse[i >> (shift_ - shift)];
    if (old.write.access != nullptr || old.read.access != nullptr) touches_[i] = old;
  }
  shift_ = shift;
}

}  // namespace hetc::runtime::checks
