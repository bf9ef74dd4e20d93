// The process's one team of threads. The caller is a member; the others start on first use, spin
// for a moment between jobs and then sleep. Each member has the same share of every job, for the
// sake of its cache, but a share that its member is late for goes to whoever is free.

#ifndef HETC_RUNTIME_CPU_TEAM_H_
#define HETC_RUNTIME_CPU_TEAM_H_

#include <cstddef>
#include <cstdint>

namespace hetc::runtime {

// ACC_NUM_CORES, or else the usable cores.
int TeamSize();

inline constexpr size_t kMostContextBytes = 208;

using TeamBody = void (*)(const void* context, int64_t begin, int64_t end);

// Calls `body` on blocks that together cover [0, count), and returns when all are done. While the
// team is busy the caller works through the items alone, so no job ever waits for another.
// If `context_bytes` is given, `body` may get a copy, which reaches other cores sooner.
void RunOnTeam(int64_t count, TeamBody body, const void* context, size_t context_bytes = 0);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_CPU_TEAM_H_
