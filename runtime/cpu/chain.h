// Launches that are put off, to run together. That tiles a time loop, and fuses neighbouring
// regions, wherever the addresses of the launches allow it (chain_schedule.h).

#ifndef HETC_RUNTIME_CPU_CHAIN_H_
#define HETC_RUNTIME_CPU_CHAIN_H_

#include <cstdint>

#include "runtime/abi.h"

namespace hetc::runtime {

// Whether hetc_chain_next was called since the last time.
bool TakeLeaveToChain();

// For a synchronous launch on all cores. If it returns false, the caller has to finish the chain
// and run the kernel.
bool JoinChain(const HetcKernel& kernel, const void* arguments, int64_t work);

// Runs the launches that were put off. Unlike hetc_chain_finish, it does not wait for a GPU.
void FinishCpuChain();

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_CPU_CHAIN_H_
