// What has to hold at run time for a nest to be parallel: each of some choices has an alternative,
// all of whose polynomials are at least zero.

#ifndef HETC_CODEGEN_ANALYSIS_CONDITION_H_
#define HETC_CODEGEN_ANALYSIS_CONDITION_H_

#include <set>

#include "codegen/analysis/polynomial.h"
#include "llvm/IR/IRBuilder.h"

namespace hetc::codegen {

// An `i64`, or a vector of them if a symbol is a vector. Integers count as signed.
llvm::Value* EmitPolynomial(llvm::IRBuilderBase& builder, const Polynomial& polynomial,
                            llvm::function_ref<llvm::Value*(unsigned)> value_of);

using Alternative = std::set<Polynomial>;

class Choice {
 public:
  // Leaves out an alternative that fails for all but the smallest sizes.
  void Offer(Alternative alternative);
  bool IsCertain() const { return alternatives_.contains({}); }
  const std::set<Alternative>& Alternatives() const { return alternatives_; }
  auto operator<=>(const Choice&) const = default;

 private:
  std::set<Alternative> alternatives_;
};

class Condition {
 public:
  void Require(const Choice& choice);
  void Require(const Condition& other);
  size_t Size() const { return choices_.size(); }
  bool Mentions(llvm::function_ref<bool(unsigned)> accepts) const;
  // `symbols` are integers, which count as signed, and pointers.
  llvm::Value* Emit(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> symbols) const;

 private:
  std::set<Choice> choices_;
};

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_CONDITION_H_
