// Device calls and variables across files and through an archive.

#include "linked.h"

__global__ void Evaluate(int* values, int* sums) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = Polynomial(i);
  const int sum = BlockSum(values[i]);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

int main() {
  constexpr int kBlocks = 5;
  constexpr int kThreads = 96;
  const int chosen[3] = {7, -3, 2};
  OK(MemcpyToSymbol(coefficients, chosen, sizeof chosen));
  Array<int> values(kBlocks * kThreads);
  Array<int> sums(kBlocks);
  Evaluate<<<kBlocks, kThreads>>>(values, sums);
  FINISH();
  for (int block = 0; block < kBlocks; ++block) {
    int sum = 0;
    for (int i = block * kThreads; i < (block + 1) * kThreads; ++i) {
      CHECK_EQ(values[i], 7 - 3 * i + 2 * i * i);
      sum += values[i];
    }
    CHECK_EQ(sums[block], sum);
  }
  int count = 0;
  OK(MemcpyFromSymbol(&count, calls, sizeof count));
  CHECK_EQ(count, 1000 + kBlocks * kThreads);

  CHECK_EQ(RoundTrip(1), 1);
  CHECK_EQ(TagOfFile(), 2);
  CHECK_EQ(TagOfArchive(), 3);
  CHECK_EQ(RoundTrip(0), 1);
  return failures != 0;
}
