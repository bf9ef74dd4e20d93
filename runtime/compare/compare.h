// HETC_COMPARE: runs each region on the host as well, from the data that the device starts with,
// and reports the first value that differs. The entry points of compiled code call these while it
// is on.

#ifndef HETC_RUNTIME_COMPARE_COMPARE_H_
#define HETC_RUNTIME_COMPARE_COMPARE_H_

#include <atomic>
#include <span>

#include "runtime/abi.h"
#include "runtime/device.h"
#include "runtime/library.h"

namespace hetc::runtime::compare {

inline constinit std::atomic<bool> is_on;

inline bool IsOn() { return is_on.load(std::memory_order_relaxed); }

// Reads the environment.
void Start();
// Forgets the library's variables.
void Outlive(const Library& library);

// After the data actions of a directive.
void NoteEnter(const HetcSite* site, const HetcQueue& queue, std::span<HetcOperand> operands);
void NoteExit(const HetcSite* site, const HetcQueue& queue, std::span<HetcOperand> operands);
void NoteSnapshot(const HetcQueue& queue, const void* memory);

// As in runtime/launch.h, but they wait for the region.
void LaunchRegion(HetcQueue& queue, const HetcKernel& kernel, const void* arguments,
                  const HetcSizes& asked);
void RunControl(const HetcSite* site, HetcQueue& queue, HetcControl control, const void* arguments,
                const HetcSizes& asked);

// Inside those: before a kernel and the stages that follow it are launched; and as each is queued.
void NoteStages(const HetcKernel& first, const void* arguments);
void NoteLaunch(const Launch& launch);

}  // namespace hetc::runtime::compare

#endif  // HETC_RUNTIME_COMPARE_COMPARE_H_
