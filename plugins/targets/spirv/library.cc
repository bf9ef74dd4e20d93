// Device code for what OpenCL does not give a kernel: C's printf, a heap, and a stack for
// recursion. The build compiles it to bitcode.

#include <cstddef>
#include <cstdint>

#include "runtime/opencl/kernel_abi.h"

namespace hetc::runtime::opencl {

// The writer supplies these.
Channel* TheChannel() __asm__("hetc.spirv.channel");
DataHeader* TheData() __asm__("hetc.spirv.data");

namespace {

// Writes a record, or with no place for it only measures it.
class Record {
 public:
  explicit Record(char* place) : place_(place) {}

  // Returns its size.
  uint64_t Fill(const char* format, const uint64_t* words, uint32_t count) {
    PutString(format, -1);
    uint32_t taken = 0;
    const auto next = [&] { return taken < count ? words[taken++] : 0; };
    while (*format != 0) {
      if (*format++ != '%') continue;
      const Conversion conversion(format - 1);
      format = conversion.end;
      int64_t precision = conversion.precision;
      for (int i = 0; i < conversion.stars; ++i) {
        const uint64_t star = next();
        PutWord(star);
        if (conversion.has_precision_argument) precision = static_cast<int32_t>(star);
      }
      if (conversion.IsString()) {
        const auto* text = reinterpret_cast<const char*>(next());
        PutString(text != nullptr ? text : "(null)", precision);
      } else {
        for (int i = 0; i < conversion.Words(); ++i) PutWord(next());
      }
    }
    return size_;
  }

 private:
  void Put(char byte) {
    if (place_ != nullptr) place_[size_] = byte;
    ++size_;
  }
  void PutWord(uint64_t word) {
    for (int bit = 0; bit < 64; bit += 8) Put(static_cast<char>(word >> bit));
  }
  void PutString(const char* text, int64_t most) {
    for (int64_t i = 0; i != most && text[i] != 0; ++i) Put(text[i]);
    Put(0);
  }

  char* place_;
  uint64_t size_ = 0;
};

// Returns whether `*used` had room for `bytes` more; they start at `start`.
template <typename Count>
bool Claim(Count* used, Count capacity, uint64_t bytes, Count& start) {
  start = __atomic_load_n(used, __ATOMIC_RELAXED);
  while (bytes <= capacity - start) {
    if (__atomic_compare_exchange_n(used, &start, start + bytes, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
      return true;
    }
  }
  return false;
}

struct Block {
  uint64_t order;  // Of its size.
  uint64_t next;
};

// A list's head is a block's distance from the heap, in units of sizeof(Block). Above that it
// counts its changes, so that a thread notices if the same block has left and come back.
constexpr uint64_t kOneChange = uint64_t{1} << 36;

bool ReplaceHead(uint64_t* list, uint64_t& head, uint64_t distance) {
  const uint64_t changed = (head / kOneChange + 1) * kOneChange + distance;
  return __atomic_compare_exchange_n(list, &head, changed, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE);
}

Block* TakeBlock(Heap* heap, int order) {
  uint64_t* list = &heap->free_lists[order];
  for (uint64_t head = __atomic_load_n(list, __ATOMIC_ACQUIRE); head % kOneChange != 0;) {
    Block* block = reinterpret_cast<Block*>(heap) + head % kOneChange;
    if (ReplaceHead(list, head, __atomic_load_n(&block->next, __ATOMIC_RELAXED))) return block;
  }
  uint64_t start = 0;
  if (!Claim(&heap->used, heap->bytes, sizeof(Block) + (uint64_t{1} << order), start)) {
    return nullptr;
  }
  return reinterpret_cast<Block*>(heap + 1) + start / sizeof(Block);
}

}  // namespace

extern "C" {

[[gnu::noinline]] int hetc_spirv_printf(const char* format, const uint64_t* words, uint32_t count) {
  Channel* channel = TheChannel();
  uint32_t start = 0;
  if (Claim(&channel->used, channel->capacity, Record(nullptr).Fill(format, words, count), start)) {
    Record(reinterpret_cast<char*>(channel + 1) + start).Fill(format, words, count);
    return 0;
  }
  __atomic_store_n(&channel->lost_output, 1, __ATOMIC_RELAXED);
  return -1;
}

[[gnu::noinline]] void* hetc_spirv_malloc(size_t bytes) {
  Heap* heap = TheData()->heap;
  if (bytes > heap->bytes) return nullptr;
  const int order = bytes <= sizeof(Block) ? 4 : 64 - __builtin_clzll(bytes - 1);
  Block* block = TakeBlock(heap, order);
  if (block == nullptr) return nullptr;
  block->order = order;
  return block + 1;
}

[[gnu::noinline]] void hetc_spirv_free(void* memory) {
  if (memory == nullptr) return;
  Heap* heap = TheData()->heap;
  Block* block = static_cast<Block*>(memory) - 1;
  uint64_t* list = &heap->free_lists[block->order];
  uint64_t head = __atomic_load_n(list, __ATOMIC_RELAXED);
  do {
    __atomic_store_n(&block->next, head % kOneChange, __ATOMIC_RELAXED);
  } while (!ReplaceHead(list, head, block - reinterpret_cast<Block*>(heap)));
}

void hetc_spirv_exit(int status) { __builtin_trap(); }

void hetc_spirv_call_nothing() {
  hetc_spirv_printf(
      "hetc: error in a kernel: a pointer that is called is not to a function of that type on the "
      "device\n",
      nullptr, 0);
  __builtin_trap();
}

// The frames of recursive functions lie in the thread's own `stack` as far as that goes, and then
// on the heap. `depth` is the sum of the sizes of those that exist, the new one included.
void* hetc_spirv_push_frame(char* stack, uint64_t stack_bytes, uint64_t depth, uint64_t bytes) {
  if (depth <= stack_bytes) return stack + (depth - bytes);
  void* frame = hetc_spirv_malloc(bytes);
  if (frame != nullptr) return frame;
  hetc_spirv_printf("hetc: error in a kernel: recursion has exhausted the device's heap\n", nullptr,
                    0);
  __builtin_trap();
}

void hetc_spirv_pop_frame(void* frame, uint64_t stack_bytes, uint64_t depth) {
  if (depth > stack_bytes) hetc_spirv_free(frame);
}

}  // extern "C"
}  // namespace hetc::runtime::opencl
