// The GPU that emu says it is: a small one, with the limits of compute capability 8.0.

#ifndef HETC_RUNTIME_EMU_API_GPU_LIMITS_H_
#define HETC_RUNTIME_EMU_API_GPU_LIMITS_H_

#include <cstdint>

#include "runtime/emu/grid_abi.h"

namespace hetc::runtime::emu_api {

inline constexpr int32_t kMajor = 8;
inline constexpr int32_t kMaxThreads = kHetcEmuMaxThreads;
inline constexpr int32_t kMaxBlock[3] = {kMaxThreads, kMaxThreads, 64};
inline constexpr int32_t kHipMaxBlock[3] = {kMaxThreads, kMaxThreads, kMaxThreads};
inline constexpr int32_t kMaxGrid[3] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
inline constexpr int32_t kSharedBytes = 48 << 10;
inline constexpr int32_t kHipSharedBytes = 64 << 10;
inline constexpr int32_t kMostSharedBytes = 163 << 10;  // For a kernel that asks.
inline constexpr int32_t kMultiprocessorBlocks = 2;
inline constexpr int32_t kMultiprocessors = kHetcEmuResidentBlocks / kMultiprocessorBlocks;
inline constexpr int32_t kAlignment = 256;  // Of allocations and of their rows.

}  // namespace hetc::runtime::emu_api

#endif  // HETC_RUNTIME_EMU_API_GPU_LIMITS_H_
