// A stack and the registers saved on it: a thread of control that runs only when switched to.

#ifndef HETC_RUNTIME_EMU_FIBER_H_
#define HETC_RUNTIME_EMU_FIBER_H_

#include <ucontext.h>

#include <cstddef>

// Saves the caller's registers and stack pointer in `from`, and resumes what `to` saved.
extern "C" [[gnu::visibility("hidden")]] void HetcSwitchStack(void** from, void* to);

namespace hetc::runtime {

class Fiber {
 public:
  // Fibers with different indices use different cache sets.
  explicit Fiber(size_t index);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  void* begin() const { return memory_; }
  void* end() const { return static_cast<void*>(top_); }

  // The next Resume calls `entry`, which must end by suspending.
  void Reset(void (*entry)());
  // For a signal that interrupted this fiber: the return to `context` drops its frames, and calls
  // `entry` as above.
  void Divert(ucontext_t& context, void (*entry)()) const;
  void Resume() { HetcSwitchStack(&resumer_, saved_); }
  void Suspend() { HetcSwitchStack(&saved_, resumer_); }
  // Suspends, and resumes `next` on behalf of whoever resumed this one.
  void HandOver(Fiber& next) {
    next.resumer_ = resumer_;
    HetcSwitchStack(&saved_, next.saved_);
  }

 private:
  void* memory_;
  void** top_;
  void* saved_ = nullptr;
  void* resumer_ = nullptr;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_EMU_FIBER_H_
