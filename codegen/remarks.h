// Tells -Minfo what becomes of regions and loops. Any step may make a remark at any time, and the
// same one again; nothing is kept unless a RemarkScope is open on the thread.

#ifndef HETC_CODEGEN_REMARKS_H_
#define HETC_CODEGEN_REMARKS_H_

#include <string>

#include "codegen/kernel_form.h"

namespace hetc::codegen {

class RemarkScope {
 public:
  // `reporter` may be null.
  explicit RemarkScope(Reporter reporter);
  // Hands remarks on to the scope around it, each after `prefix`, such as "on a GPU, ".
  explicit RemarkScope(const std::string& prefix);
  RemarkScope(const RemarkScope&) = delete;
  RemarkScope& operator=(const RemarkScope&) = delete;
  ~RemarkScope();

 private:
  Reporter reporter_;
  const Reporter* outer_;
};

bool WantsRemarks();

// The GPU's mapping leaves out "on a GPU, ": the scope adds it.
void Remark(const Loop& loop, const llvm::Twine& text);
void Remark(const llvm::Function& kernel, const llvm::Twine& text);

struct SourceLine {
  std::string file;
  unsigned line = 0;  // Zero if it is not known.
};

// Of its directive, or else of its statement.
SourceLine LineOf(const Loop& loop);

// Reports and removes what the producers of kernels left in `module` (remark_names.h).
void TakeStoredRemarks(llvm::Module& module);

// Says why each loop that no directive makes parallel runs in order.
void RemarkOnOrderedLoops(llvm::Function& kernel);

// Say what shares out each independent loop, once levels are assigned.
void RemarkOnCpuLevels(llvm::Function& function);
void RemarkOnGpuLevels(llvm::Function& kernel);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_REMARKS_H_
