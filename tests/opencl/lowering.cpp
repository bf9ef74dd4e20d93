// What OpenCL lacks and the `spirv64` target makes up for. Each function runs on the device and on
// the host, and both must give the same bits.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "tests/openacc/c/check.h"

namespace {

using Word = uint64_t;

Word Mix(Word hash, Word value) { return (hash ^ value) * 0x9e3779b97f4a7c15 + (hash >> 29); }

template <typename T>
Word MixBits(Word hash, T value) {
  Word words[(sizeof value + 7) / 8] = {};
  std::memcpy(words, &value, sizeof value);
  for (const Word word : words) hash = Mix(hash, word);
  return hash;
}

template <int kBits>
Word OddIntegers(Word seed) {
  using U = unsigned _BitInt(kBits);
  using S = _BitInt(kBits);
  Word hash = seed;
  const auto take = [&](U value) {
    for (int bit = 0; bit < kBits; bit += 64) hash = Mix(hash, static_cast<Word>(value >> bit));
  };
  U a = 0;
  for (int bit = 0; bit < kBits; bit += 64) a |= static_cast<U>(hash = Mix(hash, 1)) << bit;
  const int distance = seed % kBits;
  const U b = a * a >> distance | static_cast<U>(2);
  const S c = static_cast<S>(b & ~static_cast<U>(1));
  for (const U value : {U(a + b), U(a - b), U(a * b), U(a / b), U(a % b), U(a << distance),
                        U(static_cast<S>(a) >> distance), U(static_cast<S>(a) / c),
                        U(static_cast<S>(a) % c), U(a < b), U(static_cast<S>(a) <= c)}) {
    take(value);
  }
  U product;
  take(__builtin_mul_overflow(static_cast<Word>(a), static_cast<uint32_t>(b), &product));
  take(__builtin_popcountg(a) + 256 * __builtin_clzg(b) +
       65536 * __builtin_ctzg(U(a << distance), 0));
  take(static_cast<S>(static_cast<double>(c) / 3));
  return MixBits(MixBits(hash, static_cast<double>(b)), static_cast<float>(c >> kBits / 2));
}

Word Bits(Word seed) {
  const Word x = Mix(seed, 5);
  int sum = 0;
  Word hash = __builtin_add_overflow(static_cast<int>(x), static_cast<int>(x >> 32), &sum);
  for (const Word value :
       {Word(sum), Word(__builtin_bswap64(x)), Word(__builtin_bitreverse16(x)),
        Word(__builtin_rotateleft32(x, seed)), Word(__builtin_rotateright64(x, seed)),
        Word(__builtin_elementwise_add_sat(int8_t(x), int8_t(x >> 8))),
        Word(__builtin_elementwise_sub_sat(uint32_t(x), uint32_t(x >> 32)))}) {
    hash = Mix(hash, value);
  }
  return hash;
}

Word Reals(Word seed) {
  const double special[] = {0.0, -0.0, 4e-320, -2.5, 3.5, 1e300, -INFINITY, NAN};
  const double x = special[seed % 8];
  const double y = static_cast<double>(seed) / 4 - 9;
  int exponent = 0;
  int quotient = 0;
  double whole = 0;
  Word hash =
      Mix(std::fpclassify(x), __builtin_isfpclass(x, 0x10b) + 2 * __builtin_isfpclass(x, 0x2d4));
  for (const double value :
       {std::frexp(y, &exponent), std::modf(y, &whole), std::remquo(y + 20, 7.0, &quotient),
        std::fmod(y, 3), std::nearbyint(y), static_cast<double>(std::lround(y) + std::llrint(y)),
        __builtin_elementwise_minimum(std::isnan(x) ? 1 : x, -0.0)}) {
    hash = MixBits(hash, value);
  }
  return MixBits(Mix(hash, exponent + 64 * (quotient % 8)), whole);
}

using Ints = int __attribute__((vector_size(16)));
using Bytes = uint8_t __attribute__((vector_size(16)));

[[gnu::noinline]] Ints Rotated(Ints v) { return __builtin_shufflevector(v, v + 1, 1, 6, 3, 4); }

Word Vectors(Word seed) {
  const int x = static_cast<int>(seed);
  Ints v = Rotated(Ints{x, 2 * x, 7, -x} * 3);
  v[seed % 4] += __builtin_reduce_add(v);
  return MixBits(seed, reinterpret_cast<Bytes>(v > 20 ? v : ~v) + 1);
}

struct Large {
  Word words[5];
};

Word Odd(int depth, Large large);

[[gnu::noinline]] Word Even(int depth, Large large) {
  alignas(64) Word own[2] = {large.words[0] += depth, reinterpret_cast<uintptr_t>(own) % 64};
  return depth == 0 ? large.words[4] : Mix(Odd(depth - 1, large), own[depth % 2] + large.words[4]);
}

[[gnu::noinline]] Word Odd(int depth, Large large) {
  large.words[4] = Mix(large.words[4], large.words[0]);
  return depth < 4 ? Mix(Even(depth, large), Even(depth / 2, large)) : ~Even(depth, large);
}

// The deeper ones outgrow a thread's own stack.
Word Recursion(Word seed) { return Even(static_cast<int>(seed), {{seed}}); }

struct Shape {
  virtual Word Area(Word size) const = 0;
};
struct Square : Shape {
  Word Area(Word size) const override { return size * size; }
};
struct Line : Shape {
  Word Area(Word /*size*/) const override { return 1; }
};

Word Pointers(Word seed) {
  static constexpr Word (*kFunctions[])(Word) = {Bits, Vectors, Recursion};
  static constexpr const char* kNames[] = {"north", &"southeast"[5]};
  const Square square;
  const Line line;
  const Shape* volatile shape = seed % 2 == 0 ? static_cast<const Shape*>(&square) : &line;
  return kFunctions[seed % 3](seed) + shape->Area(seed) + std::strlen(kNames[seed % 2]);
}

[[gnu::noinline]] Word Heap(Word seed) {
  char sized[seed + 2];
  std::memset(sized, static_cast<int>(seed), sizeof sized);
  sized[0] = 1;
  std::memmove(sized + 1, sized, seed);
  Word hash = 0;
  for (Word bytes = 1; bytes < 5000; bytes *= 3) {
    char* volatile block = static_cast<char*>(std::malloc(bytes));
    block[bytes - 1] = sized[bytes % sizeof sized];
    hash = Mix(hash, block[bytes - 1] + reinterpret_cast<uintptr_t>(block) % 16);
    std::free(block);
  }
  return hash;
}

template <Word (*kFunction)(Word)>
void Compare(const char* label) {
  constexpr int kCount = 200;
  Word results[kCount];
#pragma acc parallel loop copyout(results)
  for (int i = 0; i < kCount; ++i) results[i] = kFunction(i);
  CHECK_EACH(label, kCount, results[i], kFunction(i));
}

void NarrowAtomics() {
  uint8_t bytes[4] = {1, 2, 3, 4};
  int16_t halves[2] = {};
#pragma acc parallel loop copy(bytes, halves)
  for (int i = 0; i < 1000; ++i) {
#pragma acc atomic
    bytes[1 + i % 2] += 1;
    __atomic_fetch_max(&halves[i % 2], -500 + i, __ATOMIC_RELAXED);
  }
  CHECK_EACH("atomics on bytes", 4, bytes[i], (i + 1 + (i == 1 || i == 2 ? 500 : 0)) % 256);
  CHECK_EACH("atomics on halves", 2, halves[i], 498 + i);
}

// Each worker meets a different number of its warp's barriers before the gang's.
void UnevenWorkers() {
  int sums[9] = {};
  int total = 0;
#pragma acc parallel num_gangs(1) num_workers(4) vector_length(32) copy(sums, total)
  {
#pragma acc loop worker
    for (int row = 0; row < 9; ++row) {
      for (int round = 0; round < row; ++round) {
        int sum = 0;
#pragma acc loop vector reduction(+ : sum)
        for (int i = 0; i < 50; ++i) sum += i + sums[row] % 2;
        sums[row] += sum;
      }
    }
    for (const int sum : sums) total += sum;
  }
  CHECK_EACH("uneven workers", 9, sums[i], 1225 * i + 50 * (i / 2));
  CHECK("after uneven workers", total, 1225 * 36 + 50 * 16);
}

}  // namespace

#define EIGHT(f, x) f(x##0) f(x##1) f(x##2) f(x##3) f(x##4) f(x##5) f(x##6) f(x##7)
#define SIXTY_FOUR(f, x) \
  EIGHT(f, x##0)         \
  EIGHT(f, x##1)         \
  EIGHT(f, x##2) EIGHT(f, x##3) EIGHT(f, x##4) EIGHT(f, x##5) EIGHT(f, x##6) EIGHT(f, x##7)
#define DECLARE(number) long v##number = opaque(number);
#define ADD(number) +v##number

// More than OpenCL passes by value.
static void ManyArguments() {
  SIXTY_FOUR(DECLARE, 1)
  SIXTY_FOUR(DECLARE, 2)
  long sums[3];
  for (int i = 0; i < 3; ++i) {
#pragma acc serial copyout(sums[i : 1]) async(1)
    sums[i] = i SIXTY_FOUR(ADD, 1) SIXTY_FOUR(ADD, 2);
  }
#pragma acc wait
  CHECK_EACH("many arguments", 3, sums[i], i SIXTY_FOUR(ADD, 1) SIXTY_FOUR(ADD, 2));
}

int main() {
  Compare<OddIntegers<5>>("5 bits");
  Compare<OddIntegers<37>>("37 bits");
  Compare<OddIntegers<100>>("100 bits");
  Compare<OddIntegers<128>>("128 bits");
  Compare<OddIntegers<200>>("200 bits");
  Compare<Reals>("reals");
  Compare<Pointers>("bits, vectors and recursion, through pointers");
  Compare<Heap>("heap");
  NarrowAtomics();
  UnevenWorkers();
  ManyArguments();
  return failures != 0;
}
