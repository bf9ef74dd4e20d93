// Where `emu` hands its launches and transfers to the checks. Addresses are always checked. With
// HETC_CHECK or HETC_TRANSACTIONS they are watched more closely, one thread and one launch at a
// time.

#ifndef HETC_RUNTIME_CHECKS_WATCH_H_
#define HETC_RUNTIME_CHECKS_WATCH_H_

#include <cstdint>
#include <memory>

#include "runtime/device.h"
#include "runtime/emu/block.h"

namespace hetc::runtime::checks {

// Whether one of the two is set.
bool WatchesClosely();

// Runs blocks [begin, end), and checks the addresses of a mapped kernel.
void RunCheckedBlocks(const Grid& grid, int64_t begin, int64_t end);
// Runs all its blocks, if WatchesClosely.
void RunWatchedGrid(const Grid& grid);
// Tells the checks of the transfers of `stream`, which must do its work at once.
std::unique_ptr<Stream> WatchStream(std::unique_ptr<Stream> stream);

// The running thread has come to a barrier.
void PassBarrier(bool of_block);

}  // namespace hetc::runtime::checks

#endif  // HETC_RUNTIME_CHECKS_WATCH_H_
