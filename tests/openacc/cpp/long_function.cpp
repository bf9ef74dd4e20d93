// A function with so many directives that it is compiled in pieces keeps its variables, jumps and
// exceptions. Its instance without directives gives the expected values.

#include <algorithm>
#include <numeric>

#include "../c/check.h"

#define FOUR(step) step step step step
#define SIXTEEN(step) FOUR(FOUR(step))

static int destroyed;
struct Counted {
  ~Counted() { destroyed++; }
};

static void ThrowIf(bool stop, unsigned value) {
  if (stop) throw value;
}

// Leaves by the way that `way` names, once `countdown` steps have run.
template <bool kOffloads>
static unsigned Steps(int n, char way, int countdown) {
  unsigned fixed[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  unsigned* volatile escaped = fixed;
  unsigned* a = NEW(unsigned, n);
  unsigned hash = 1;
  auto sum = [&] { return std::accumulate(a, a + n, hash); };
#define STEP(leave)                                     \
  if constexpr (kOffloads) {                            \
    _Pragma("acc enter data copyin(a[0 : n])");         \
    _Pragma("acc update device(a[0 : n])");             \
    _Pragma("acc exit data delete (a[0 : n])");         \
  }                                                     \
  for (int i = 0; i < n; i++) hash = hash * 3 + a[i]++; \
  escaped[hash % 8] += hash;                            \
  if (--countdown == 0) {                               \
    leave;                                              \
  }
  SIXTEEN(STEP(if (way == 'r') return hash; if (way == 'g') goto end))
  for (int t = 0; t < 3; t++) {
    unsigned scoped[4] = {};
    SIXTEEN(STEP(if (way == 'b') break; if (way == 'c') continue) scoped[hash % 4] += t;)
    if constexpr (kOffloads) {
#pragma acc parallel loop copy(a[0 : n]) copyin(scoped)
      for (int i = 0; i < n; i++) a[i] += scoped[i % 4] + hash;
    } else {
      for (int i = 0; i < n; i++) a[i] += scoped[i % 4] + hash;
    }
  }
  {
    unsigned varying[n];  // NOLINT(clang-diagnostic-vla-cxx-extension)
    std::fill_n(varying, n, hash);
    SIXTEEN(STEP(if (way == 'g') goto end) varying[hash % n] += 1;)
    hash += std::accumulate(varying, varying + n, 0U);
  }
  try {
    const Counted counted;
    SIXTEEN(STEP(ThrowIf(way == 't', hash)))
  } catch (unsigned thrown) {
    hash += thrown + destroyed;
  }
  SIXTEEN(STEP(ThrowIf(way == 't', hash)))
end:
  return sum() + std::accumulate(fixed, fixed + 8, 0U);
}

template <bool kOffloads>
static unsigned Outcome(char way, int countdown) {
  destroyed = 0;
  try {
    return Steps<kOffloads>(opaque(37), way, countdown) + destroyed;
  } catch (unsigned thrown) {
    return thrown + 1;
  }
}

int main() {
  for (const char way : {'r', 'g', 'b', 'c', 't'}) {
    for (int countdown = 0; countdown < 7 * 16; countdown += 5)
      CHECK("long function", Outcome<true>(way, countdown), Outcome<false>(way, countdown));
  }
  return failures != 0;
}
