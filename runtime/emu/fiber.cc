#include "runtime/emu/fiber.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "runtime/error.h"

#ifndef __x86_64__
#error "The context switch is written for x86-64."
#endif

// The return is predicted well when one thread of a kernel hands over to the next, which has
// stopped at the same place.
asm(R"(
  .pushsection .text
  .globl HetcSwitchStack
  .hidden HetcSwitchStack
  .type HetcSwitchStack, @function
  .p2align 4
HetcSwitchStack:
  pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
  retq
  .size HetcSwitchStack, . - HetcSwitchStack
  .popsection
)");

namespace hetc::runtime {
namespace {

// A GPU thread has at most 512 KiB of local memory. With an odd number of pages, neighbouring
// stacks use different sets of the TLB.
constexpr size_t kStackBytes = size_t{644} << 10;
constexpr size_t kGuardBytes = size_t{64} << 10;
constexpr int kSavedRegisters = 6;

}  // namespace

Fiber::Fiber(size_t index)
    : memory_(mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
  if (memory_ == MAP_FAILED || mprotect(memory_, kGuardBytes, PROT_NONE) != 0) {
    Fail(nullptr, acc_error_system, "cannot make a stack for a thread of the emu device: %s",
         std::strerror(errno));
  }
  top_ = reinterpret_cast<void**>(static_cast<char*>(memory_) + kStackBytes - index % 16 * 192);
}

Fiber::~Fiber() { munmap(memory_, kStackBytes); }

void Fiber::Reset(void (*entry)()) {
  top_[-1] = nullptr;  // The return address, which ends backtraces and aligns the frame.
  top_[-2] = reinterpret_cast<void*>(entry);
  saved_ = static_cast<void*>(top_ - 2 - kSavedRegisters);
}

void Fiber::Divert(ucontext_t& context, void (*entry)()) const {
  context.uc_mcontext.gregs[REG_RSP] = reinterpret_cast<greg_t>(top_ - 1);
  context.uc_mcontext.gregs[REG_RIP] = reinterpret_cast<greg_t>(entry);
}

}  // namespace hetc::runtime
