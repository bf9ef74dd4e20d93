#include <algorithm>
#include <string_view>
#include <vector>

#include "square.h"

static_assert(std::string_view(ONLY_IN_LARGEST) == "a b");

extern "C" int largest_square() {
  std::vector<int> squares(kSide);
  int* square = squares.data();
#pragma acc parallel loop copyout(square[0 : kSide])
  for (int i = 0; i < kSide; i++) square[i] = square_on_device(i + 1);
  return *std::max_element(squares.begin(), squares.end());
}
