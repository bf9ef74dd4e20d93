// What the `spirv64` target and the `opencl` back end agree on: the layout of an image, the
// arguments of a kernel, and the memory through which kernels print, allocate and stop.

#ifndef HETC_RUNTIME_OPENCL_KERNEL_ABI_H_
#define HETC_RUNTIME_OPENCL_KERNEL_ABI_H_

#include <cstdint>

namespace hetc::runtime::opencl {

inline constexpr int kWarpSize = 32;

// The entry point of an image's kernel i is this and then i.
inline constexpr char kEntryPrefix[] = "hetc_kernel_";

enum KernelArgument : uint8_t {
  kParameterArgument,  // The launch's parameter; or, if that is large, its address.
  kSharedArgument,     // Local memory: the kernel's shared bytes, and kSharedAlignment more.
  kChannelArgument,
  kDataArgument,
  kSiteArgument,  // A uint32_t that is not zero.
  kKernelArguments,
};

// Every device takes 1024 bytes of arguments.
inline constexpr uint64_t kLargestParameterByValue = 960;
inline constexpr uint64_t kSharedAlignment = 64;
inline constexpr uint64_t kDataAlignment = 256;

enum ImageNeeds : uint32_t {
  kNeedsDoubles = 1U << 0,
  kNeedsWideAtomics = 1U << 1,
  kNeedsHeap = 1U << 2,
};

// HetcImage::binary is this, and then: the SPIR-V; the data; for each address in the data, which
// is relative to the data's start, its uint64_t offset; and for each kernel, one byte that says
// whether it may print or trap.
struct ImageHeader {
  uint64_t spirv_bytes;
  uint64_t data_bytes;
  uint32_t addresses;
  uint32_t needs;
};

// Its blocks follow it. Each has a power of two of bytes, and goes to that size's list when freed.
struct alignas(16) Heap {
  uint64_t bytes;
  uint64_t used;
  uint64_t free_lists[48];
};

// An image's constants follow it.
struct DataHeader {
  Heap* heap;
};

// One for each stream. Records of output follow it: a printf's format, and then each of its values
// as eight bytes, sixteen for a long double. The format and strings end in a zero.
struct Channel {
  uint32_t capacity;
  uint32_t used;
  uint32_t lost_output;
  uint32_t trapped;  // The site argument of a kernel that did.
};

// The part of a format from a '%' on.
struct Conversion {
  explicit constexpr Conversion(const char* percent) : end(percent + 1) {
    for (; IsIn(*end, "-+ #'0123456789.*hlLqjzt"); ++end) {
      if (*end == '*') ++stars;
      if (*end == 'L' || *end == 'q' || (*end == 'l' && is_long)) is_long_double = true;
      if (*end == 'l') is_long = true;
      if (*end == '.') precision = 0;
      if (precision < 0) continue;
      if (*end == '*') has_precision_argument = true;
      if (*end >= '0' && *end <= '9' && precision < INT32_MAX) {
        precision = precision * 10 + (*end - '0');
      }
    }
    letter = *end;
    if (letter != 0) ++end;
  }

  static constexpr bool IsIn(char letter, const char* set) {
    while (*set != 0 && *set != letter) ++set;
    return *set != 0;
  }

  constexpr bool IsString() const { return letter == 's' && !is_long; }
  constexpr bool IsFloat() const { return IsIn(letter, "aAeEfFgG"); }
  constexpr bool IsInteger() const { return IsIn(letter, "cdiouxXp"); }
  // Of its value, which comes after one word for each star.
  constexpr int Words() const {
    if (IsFloat()) return is_long_double ? 2 : 1;
    return IsInteger() || IsIn(letter, "sn") ? 1 : 0;
  }

  const char* end;
  char letter = 0;
  int stars = 0;
  int64_t precision = -1;
  bool has_precision_argument = false;
  bool is_long = false;
  bool is_long_double = false;
};

}  // namespace hetc::runtime::opencl

#endif  // HETC_RUNTIME_OPENCL_KERNEL_ABI_H_
