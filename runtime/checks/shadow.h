// What HETC_CHECK remembers of the bytes of one region: whether anything wrote them, what the
// host's copy held then, and which iterations touched them last.

#ifndef HETC_RUNTIME_CHECKS_SHADOW_H_
#define HETC_RUNTIME_CHECKS_SHADOW_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

#include "runtime/data/section.h"

struct HetcAccess;

namespace hetc::runtime::checks {

// One iteration of one execution of a loop; see iterations.h.
struct Moment {
  uint32_t execution = 0;
  uint32_t iteration = 0;
};

struct Touch {
  const HetcAccess* access;
  Moment moment;
};

struct Touches {
  Touch write;
  Touch read;
};

class Shadow {
 public:
  Shadow(Address begin, size_t bytes, bool starts_unwritten);

  // `host` is the host's copy of the bytes, or null.
  void NoteWritten(Address address, size_t bytes, const char* host);
  void NoteUnwritten(Address address, size_t bytes);
  // The host now has the same bytes.
  void NoteDownload(Address address, size_t bytes);
  void ForgetHost();

  // Whether all the bytes are.
  bool IsUnwritten(Address address, size_t bytes) const;
  // Whether the host has changed one of the bytes at `host` since the device's was written.
  bool IsStale(Address address, size_t bytes, const char* host) const;

  std::span<Touches> TouchesOf(Address address, size_t bytes);

  // The launch for which `has_host` was found out.
  uint64_t launch = 0;
  bool has_host = false;

 private:
  enum State : uint8_t { kAsAtFirst, kUnwritten, kWritten, kWrittenWithHost };
  struct Byte {
    State state;
    char host;
  };
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };
  // Zeros, which take no memory until they are touched.
  template <typename T>
  using Array = std::unique_ptr<T[], Free>;
  template <typename T>
  static Array<T> NewArray(size_t count);

  bool HasUnwrittenState(Address address) const;
  void Refine(int shift);

  Address begin_;
  Address end_;
  bool starts_unwritten_;
  Array<Byte> bytes_;
  // One for each 1 << `shift_` bytes, which is as coarse as the accesses so far allow.
  Array<Touches> touches_;
  int shift_ = 0;
};

}  // namespace hetc::runtime::checks

#endif  // HETC_RUNTIME_CHECKS_SHADOW_H_
