#include "polyhedral/quota.h"

#include <csetjmp>
#include <optional>

#include "isl/options.h"

namespace hetc::polyhedral {
namespace {

// isl counts a pivot as one operation, whatever the size of its tableau and of the numbers in it.
// So the entries that pivots reduce have a budget too. One takes some 25 ns, or 200 ns with big
// numbers.
constexpr int64_t kEntriesPerOperation = 32;
constexpr int64_t kWeightOfBigEntry = 8;

thread_local std::optional<int64_t> entries_left;

struct Attempt {
  int64_t entries_left;
  std::jmp_buf way_out;
};
thread_local std::optional<Attempt> attempt;

}  // namespace

// isl's private functions. Each of its numbers takes 64 bits, and a big one is a pointer.
int IsSmall(uint64_t number) asm("isl_sioimath_is_small");
void Reduce(isl_ctx* context, uint64_t* row, unsigned length) asm("__real_isl_seq_normalize");

// The linker sends isl's own calls here: `--wrap` in BUILD.bazel.
void CountAndReduce(isl_ctx* context, uint64_t* row,
                    unsigned length) asm("__wrap_isl_seq_normalize");
void CountAndReduce(isl_ctx* context, uint64_t* row, unsigned length) {
  const int64_t entries = length == 0 || IsSmall(row[0]) != 0 ? length : length * kWeightOfBigEntry;
  if (entries_left) {
    *entries_left -= entries;
    if (*entries_left < 0) isl_ctx_set_max_operations(context, 1);
  } else if (attempt) {
    attempt->entries_left -= entries;
    if (attempt->entries_left < 0) std::longjmp(attempt->way_out, 1);
  }
  Reduce(context, row, length);
}

Quota::Quota(isl::ctx context, uint64_t operations)
    : context_(context.get()), on_error_(isl_options_get_on_error(context_)) {
  isl_options_set_on_error(context_, ISL_ON_ERROR_CONTINUE);
  isl_ctx_reset_error(context_);
  isl_ctx_reset_operations(context_);
  isl_ctx_set_max_operations(context_, operations);
  entries_left = static_cast<int64_t>(operations) * kEntriesPerOperation;
}

Quota::~Quota() {
  entries_left.reset();
  isl_ctx_set_max_operations(context_, 0);
  isl_ctx_reset_error(context_);
  isl_options_set_on_error(context_, on_error_);
}

bool Quota::Exceeded() const { return isl_ctx_last_error(context_) != isl_error_none; }

bool RunOrAbandon(uint64_t operations, llvm::function_ref<void()> work) {
  attempt = Attempt{static_cast<int64_t>(operations) * kEntriesPerOperation};
  if (setjmp(attempt->way_out) == 0) work();
  const bool is_done = attempt->entries_left >= 0;
  attempt.reset();
  return is_done;
}

}  // namespace hetc::polyhedral
