#include "runtime/emu/bad_addresses.h"

#include <csignal>
#include <mutex>
#include <vector>

namespace hetc::runtime {
namespace {

bool (*divert_signal)(ucontext_t& context);
struct sigaction earlier_segv;
struct sigaction earlier_bus;

void Handle(int number, siginfo_t* info, void* context) {
  const bool was_sent = info->si_code <= 0;
  if (!was_sent && divert_signal(*static_cast<ucontext_t*>(context))) return;
  const struct sigaction& earlier = number == SIGSEGV ? earlier_segv : earlier_bus;
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN ||
      (earlier.sa_flags & SA_RESETHAND) != 0) {
    // The instruction faults again, with this handler out of the way.
    sigaction(number, &earlier, nullptr);
    if (was_sent) raise(number);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(number, info, context);
  } else {
    earlier.sa_handler(number);
  }
}

// Where the handler runs, in a thread that has no such stack of its own.
class SignalStack {
 public:
  SignalStack() {
    stack_t stack;
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    bytes_.resize(size_t{128} << 10);
    stack = {.ss_sp = bytes_.data(), .ss_size = bytes_.size()};
    sigaltstack(&stack, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    const stack_t none = {.ss_flags = SS_DISABLE};
    if (!bytes_.empty()) sigaltstack(&none, nullptr);
  }

 private:
  std::vector<char> bytes_;
};

}  // namespace

void CatchBadAddresses(bool (*divert)(ucontext_t& context)) {
  thread_local const SignalStack stack;
  static std::once_flag once;
  std::call_once(once, [&] {
    divert_signal = divert;
    struct sigaction action = {};
    action.sa_sigaction = Handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &earlier_segv);
    sigaction(SIGBUS, &action, &earlier_bus);
  });
}

}  // namespace hetc::runtime
