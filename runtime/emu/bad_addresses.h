// Turns the signals of a kernel's bad memory accesses into something that the program survives, as
// it does on a GPU. The signals of all other code go where they went before.

#ifndef HETC_RUNTIME_EMU_BAD_ADDRESSES_H_
#define HETC_RUNTIME_EMU_BAD_ADDRESSES_H_

#include <ucontext.h>

namespace hetc::runtime {

// From now on `divert` sees each SIGSEGV and SIGBUS first, and says whether it has dealt with it.
// That includes stack overflows on the threads that have called this. Every call passes the same.
void CatchBadAddresses(bool (*divert)(ucontext_t& context));

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_EMU_BAD_ADDRESSES_H_
