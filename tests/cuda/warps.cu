// What the lanes of a warp do together, also when they diverge or some are missing.

#include "gpu.h"

#ifdef __HIP__
#include <hip/hip_cooperative_groups.h>
#define WARP(name, mask, ...) __##name(__VA_ARGS__)
#define ACTIVE_LANES() __ballot(1)
#else
#include <cooperative_groups.h>
#define WARP(name, mask, ...) __##name##_sync(mask, __VA_ARGS__)
#define ACTIVE_LANES() __activemask()
#endif

namespace cg = cooperative_groups;

__global__ void Shuffle(int* wrong) {
  const int lane = (threadIdx.x + threadIdx.y * blockDim.x) % warpSize;
  EXPECT(WARP(shfl, ~0U, lane, 5) == 5);
  EXPECT(WARP(shfl, ~0U, lane, 1, 8) == lane / 8 * 8 + 1);
  EXPECT(WARP(shfl_up, ~0U, lane * 0.5F, 3) == (lane < 3 ? lane : lane - 3) * 0.5F);
  EXPECT(WARP(shfl_down, ~0U, lane, 2, 4) == (lane % 4 < 2 ? lane + 2 : lane));
  EXPECT(WARP(shfl_xor, ~0U, lane + 0.1, 17) == (lane ^ 17) + 0.1);
  long long sum = 1LL << lane;
  for (int step = 16; step > 0; step /= 2) sum += WARP(shfl_xor, ~0U, sum, step);
  EXPECT(sum == 0xffffffff);
}

// In a block of 40 threads.
__global__ void Vote(int* wrong) {
  const int lane = threadIdx.x % 32;
  const unsigned present = threadIdx.x < 32 ? ~0U : 255;
  EXPECT(WARP(ballot, present, lane % 2) == (0xaaaaaaaa & present));
  EXPECT(WARP(any, present, lane == 7) && !WARP(all, present, lane != 7));
  if (lane % 4 == 3) return;
  const unsigned rest = present & 0x77777777;
  EXPECT(WARP(all, rest, lane % 4 != 3));
  if (lane % 2 == 0) {
    EXPECT(WARP(shfl, rest & 0x55555555, lane, 4) == 4);
  } else {
    EXPECT(WARP(ballot, rest & 0xaaaaaaaa, 1) == (present & 0x22222222));
  }
}

// Lanes come together again after a branch, in each round of a loop, and after it.
__global__ void Diverge(int* wrong, int rounds) {
  const int lane = threadIdx.x % 32;
  for (int round = 0; round < rounds; ++round) {
    EXPECT(ACTIVE_LANES() == ~0U);
    if (lane % 2 == round % 2) EXPECT(ACTIVE_LANES() == 0x55555555U << round % 2);
  }
  for (int round = 0; round <= lane; ++round) EXPECT(ACTIVE_LANES() == ~0U << round);
  EXPECT(ACTIVE_LANES() == ~0U);
}

__device__ void ReduceInStep(volatile int* items, int i) {
  items[i] += items[i + 32];
  for (int step = 16; step > 0; step /= 2) items[i] += items[i + step];
}

__global__ void ReduceWithoutBarriers(int* wrong) {
  __shared__ int items[64];
  items[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < 32) ReduceInStep(items, threadIdx.x);
  EXPECT(threadIdx.x != 0 || items[0] == 63 * 64 / 2);
}

// Earlier threads wait for later ones, and blocks for the one before.
__global__ void Spin(int* wrong, volatile int* turn, int* lock, volatile int* count) {
  if (threadIdx.x % 32 == 0) {
    const int mine = blockIdx.x * 4 + 3 - threadIdx.x / 32;
    while (*turn != mine) {
    }
    *turn = mine + 1;
  }
#ifndef __HIP__
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
#endif
}

// In a grid that fits on the device, a block may also wait for a later one.
__global__ void WaitForAll(int* wrong, int* arrived) {
  if (threadIdx.x != 0) return;
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) {
  }
}

void TestSpinning() {
  Array<int> arrived(1);
  RUN(WaitForAll, 8, 32, arrived);
  CHECK_EQ(arrived[0], 8);
  Array<int> words(3);
  RUN(Spin, 11, 128, &words[0], &words[1], &words[2]);
  CHECK_EQ(words[0], 11 * 4);
#ifndef __HIP__
  CHECK_EQ(words[2], 11 * 128);
#endif
}

__global__ void UseGroups(int* wrong) {
  __shared__ int items[64];
  const cg::thread_block block = cg::this_thread_block();
  const int rank = block.thread_rank();
  items[rank] = rank;
  block.sync();
  const auto tile = cg::tiled_partition<8>(block);
  int sum = items[63 - rank];
  for (int step = 4; step > 0; step /= 2) sum += tile.shfl_xor(sum, step);
  EXPECT(sum == 8 * (63 - rank / 8 * 8) - 28);
  block.sync();
  items[rank] = -rank;
  tile.sync();
  EXPECT(items[rank ^ 7] == -(rank ^ 7));
  if (rank % 4 == 1) {
    const cg::coalesced_group active = cg::coalesced_threads();
    EXPECT(active.size() == 8 && active.thread_rank() == rank % 32 / 4);
  }
}

__global__ void Rotate(int* items) {
  const cg::grid_group grid = cg::this_grid();
  const int rank = grid.thread_rank();
  for (int round = 0; round < 3; ++round) {
    const int next = items[(rank + 50) % grid.size()];
    grid.sync();
    items[rank] = next;
    grid.sync();
  }
}

void TestGridBarrier() {
  Array<int> items(200);
  for (int i = 0; i < 200; ++i) items[i] = i;
  int* pointer = items;
  void* arguments[] = {&pointer};
  OK(LaunchCooperativeKernel((void*)Rotate, 5, 40, arguments, 0, nullptr));
  FINISH();
  for (int i = 0; i < 200; ++i) CHECK_EQ(items[i], (i + 150) % 200);
  CHECK_EQ(GPU(LaunchCooperativeKernel)((void*)Rotate, 1 << 20, 40, arguments, 0, nullptr),
           GPU(ErrorCooperativeLaunchTooLarge));
#ifndef __HIP__
  cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributePriority},
                                       {cudaLaunchAttributeCooperative}};
  attributes[1].val.cooperative = 1;
  const cudaLaunchConfig_t configuration = {5, 40, 0, nullptr, attributes, 2};
  OK(LaunchKernelEx(&configuration, Rotate, pointer));
  OK(DeviceSynchronize());
  CHECK_EQ(items[0], 100);
#endif
}

#ifndef __HIP__
__global__ void Match(int* wrong) {
  const int lane = threadIdx.x;
  int same;
  EXPECT(__match_any_sync(~0U, lane / 8) == 255U << lane / 8 * 8);
  EXPECT(__match_all_sync(~0U, 5LL, &same) == ~0U && same);
  EXPECT(__match_all_sync(~0U, lane, &same) == 0 && !same);
  EXPECT(__reduce_add_sync(~0U, lane) == 496 && __reduce_min_sync(~0U, -lane) == -31);
  __shared__ int items[32];
  items[lane] = lane;
  __syncwarp();
  EXPECT(items[31 - lane] == 31 - lane && __isShared(items) && __isGlobal(wrong));
}
#endif

int main() {
  RUN(Shuffle, 3, dim3(16, 6));
  RUN(Vote, 2, 40);
  RUN(Diverge, 2, 64, 5);
  RUN(ReduceWithoutBarriers, 2, 64);
  TestSpinning();
  RUN(UseGroups, 2, 64);
#ifndef __HIP__
  RUN(Match, 1, 32);
#endif
  TestGridBarrier();
  return failures != 0;
}
