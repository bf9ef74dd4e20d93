// Runs the blocks of an emulated grid. A block's threads take turns on one OS thread, each running
// until it ends or meets a barrier or shuffle, so a missing barrier shows as a wrong value.

#ifndef HETC_RUNTIME_EMU_BLOCK_H_
#define HETC_RUNTIME_EMU_BLOCK_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/emu/grid_abi.h"

namespace hetc::runtime {

// What new memory holds: a huge number as any integer or floating-point type.
inline constexpr int kGarbageByte = 0x7b;

struct Grid : HetcEmuGrid {
  int64_t BlockCount() const { return int64_t{blocks[0]} * blocks[1] * blocks[2]; }
  uint32_t WarpSize() const {
    return (kernel->flags & kHetcEmuWideWarps) != 0 ? kHetcEmuWideWarpSize : kHetcEmuWarpSize;
  }

  // Gets the first fault, which ends the launch. If it is null, a fault ends the program.
  std::atomic<HetcEmuFault>* fault = nullptr;
  uint32_t* workspace = nullptr;
  size_t parameter_bytes = 0;  // Of a mapped kernel.
};

// Runs blocks [begin, end), counted with x fastest.
void RunBlocks(const Grid& grid, int64_t begin, int64_t end);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_EMU_BLOCK_H_
