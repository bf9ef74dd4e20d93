// What the operating system gives this process: cores, memory and threads.

#ifndef HETC_RUNTIME_CPU_MACHINE_H_
#define HETC_RUNTIME_CPU_MACHINE_H_

#include <cstddef>
#include <cstdint>
#include <string>

namespace hetc::runtime {

// The cores in the affinity mask, within the cgroup's quota; an MPI rank's share of them.
int UsableCores();
// The tightest CPU quota, in whole cores, of `group` and its parents under `root`; zero if none.
int CgroupCores(const std::string& root, std::string group);
size_t PhysicalMemoryBytes();
// Whether every page of the range is mapped.
bool IsInMemory(void* begin, size_t bytes);
// Of the largest cache that a core has to itself, and of those that the usable cores share.
int64_t OwnCacheBytes();
int64_t SharedCacheBytes();

// Starts a detached thread with a stack large enough for kernels' private arrays.
void StartThread(void* (*body)(void*), void* argument);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_CPU_MACHINE_H_
