// Finds the affine loop nests of a file, schedules them, and replaces them by unmapped kernels
// (codegen/kernel_form.h) with their launches and transfers. The original loops stay as the other
// branch of a run-time check.

#ifndef HETC_POLYHEDRAL_PLAIN_LOOPS_H_
#define HETC_POLYHEDRAL_PLAIN_LOOPS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace hetc::polyhedral {

// What became of one loop nest, or what stopped it.
struct Remark {
  std::string file;
  unsigned line = 0;
  std::string text;
};

struct Options {
  bool wants_gpu_code = false;
  bool optimizes = true;
  // Whether math calls may be the device's, which do not set `errno`.
  bool math_is_pure = true;
  // Outermost first. The last one also counts for deeper loops; none leaves the choice to us.
  std::vector<int64_t> tile_sizes;
  // Threads of a GPU block in each of its dimensions, outermost first.
  std::vector<int64_t> block_sizes;
  // These print to stderr.
  bool dump_schedule = false;
  bool dump_code = false;
  std::function<void(const Remark&)> remark;  // May be null.
};

// `module` is unoptimised, and needs source lines and the names of values for good remarks.
// Functions that hold kernel-form markers, or that only kernels call, are left alone.
void TransformPlainLoops(llvm::Module& module, const Options& options);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_PLAIN_LOOPS_H_
