// What the two halves of `solo` agree on: the target in the compiler, and the back end in programs.

#ifndef SOLO_H_
#define SOLO_H_

#include <cstdint>

namespace solo {

inline constexpr char kName[] = "solo";
// Any number from 256 that no other back end has: the name's letters.
inline constexpr int32_t kDeviceType = 0x736f6c6f;

// The gang that a kernel is called for.
struct Gang {
  int32_t id[3];
  int32_t count[3];
  void* shared;
};

// The back end defines `const Gang* hetc_solo_gang()`, and kernels call it. With its prefix,
// an executable exports it to the libraries that it loads.
inline constexpr char kGangFunction[] = "hetc_solo_gang";

}  // namespace solo

#endif  // SOLO_H_
