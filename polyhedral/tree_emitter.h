// Turns a program's syntax trees into IR. Polly copies the statements and evaluates expressions;
// this adds the kernels' loops, and points every access at its buffer.

#ifndef HETC_POLYHEDRAL_TREE_EMITTER_H_
#define HETC_POLYHEDRAL_TREE_EMITTER_H_

#include <string>

#include "polly/CodeGen/IslNodeBuilder.h"
#include "polyhedral/pending_kernels.h"
#include "polyhedral/program.h"
#include "polyhedral/regions.h"

namespace hetc::polyhedral {

class TreeEmitter : public polly::IslNodeBuilder {
 public:
  TreeEmitter(polly::PollyIRBuilder& builder, polly::ScopAnnotator& annotator, Regions& regions,
              polly::Scop& scop, llvm::BasicBlock* start, PendingKernels& pending);

  // An i64, or the address of an element.
  llvm::Value* Evaluate(const isl::ast_expr& expression);
  // Where the program has the variable: an array's base, or a scalar's slot.
  llvm::Value* HostAddress(const Variable& variable);
  void MoveScalar(const Variable& scalar, llvm::Value* address);

  // Returns the branch that ends the body.
  llvm::Instruction* EmitIf(llvm::Value* condition, llvm::function_ref<void()> body);
  void EmitCopy(const Copy& copy);
  // The buffers have their bases.
  void EmitProgram(const Program& program, llvm::Value* queue, bool on_gpu);

 private:
  void createMark(isl_ast_node* node) override;
  void createFor(isl_ast_node* node) override;
  void createUser(isl_ast_node* node) override;

  void EmitStatement(const isl::ast_expr& call, const Instance& instance);
  void EmitLaunch(const Kernel& kernel, const isl::ast_expr& call);
  void EmitKernelBody(const Kernel& kernel, llvm::Value* site);
  void EmitLoop(const std::vector<Range>& ranges, llvm::Value* site, unsigned request,
                int64_t chunk, llvm::function_ref<void()> body);

  void EmitMarkerLoop(llvm::ArrayRef<llvm::Value*> trips, llvm::Value* site, unsigned request,
                      int64_t chunk, llvm::function_ref<void(llvm::ArrayRef<llvm::Value*>)> body);

  PendingKernels& pending_;
  llvm::Value* queue_ = nullptr;
  bool on_gpu_ = false;
  llvm::Value* kernel_site_ = nullptr;  // Set inside a kernel that has parallel loops.
  const Copy* copy_ = nullptr;          // Whose tree is being emitted.
  std::string parallel_counter_;
  std::map<const Variable*, llvm::Value*> slots_;
};

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_TREE_EMITTER_H_
