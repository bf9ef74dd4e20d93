// Bounds the work of isl. It counts steps, not time, so that the outcome is the same on every
// machine.
//
// Once a Quota is spent, every isl call returns null, and a test is neither true nor false. So code
// under a quota asks `is_true()`, and its result is thrown away if the quota was exceeded.

#ifndef HETC_POLYHEDRAL_QUOTA_H_
#define HETC_POLYHEDRAL_QUOTA_H_

#include <cstdint>

#include "isl/isl-noexceptions.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace hetc::polyhedral {

class Quota {
 public:
  Quota(isl::ctx context, uint64_t operations);
  ~Quota();
  Quota(const Quota&) = delete;
  Quota& operator=(const Quota&) = delete;

  // Also if isl failed for another reason.
  bool Exceeded() const;

 private:
  isl_ctx* context_;
  int on_error_;
};

// For code that cannot go on with null, such as Polly's. If what `work` has isl do outside any
// Quota is too much, it is left where it is, and the result is false. What it had built is never
// destroyed, so it must change nothing outside until it is done with isl.
bool RunOrAbandon(uint64_t operations, llvm::function_ref<void()> work);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_QUOTA_H_
