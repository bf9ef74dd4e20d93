// A loop that fills an array much larger than the caches writes it past them, which saves reading
// each line first.

#ifndef HETC_CODEGEN_CPU_LOCKSTEP_STREAMING_STORE_H_
#define HETC_CODEGEN_CPU_LOCKSTEP_STREAMING_STORE_H_

#include "codegen/lockstep/plan.h"

namespace hetc::codegen::lockstep {

class StreamingStore {
 public:
  // `aligned` may be null. The body has not been changed yet.
  StreamingStore(Nest& nest, const Plan& plan, const Access* aligned);

  // Before the root's tiles.
  void Start(llvm::IRBuilderBase& builder);
  // Whether a row of `length` elements from `address` on is to be streamed; or null if none ever
  // is.
  llvm::Value* EmitTest(llvm::IRBuilderBase& builder, llvm::Value* address,
                        llvm::Value* length) const;

 private:
  const Loop& root_;
  int64_t element_bytes_ = 0;  // Zero if it is never streamed.
  int64_t bytes_per_iteration_ = 0;
  llvm::Value* is_large_ = nullptr;
};

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_CPU_LOCKSTEP_STREAMING_STORE_H_
