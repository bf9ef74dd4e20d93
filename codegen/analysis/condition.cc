#include "codegen/analysis/condition.h"

#include <utility>

namespace hetc::codegen {
namespace {

// Whether it is negative once its symbols, which are mostly sizes, are three or more.
bool IsHopeless(const Polynomial& polynomial) {
  constexpr double kSmallSize = 3;
  double value = 0;
  for (const auto& [monomial, coefficient] : polynomial.AllTerms()) {
    if (!monomial.empty() && coefficient > 0) return false;
    auto term = static_cast<double>(coefficient);
    for (size_t i = 0; i < monomial.size(); ++i) term *= kSmallSize;
    value += term;
  }
  return value < 0;
}

}  // namespace

llvm::Value* EmitPolynomial(llvm::IRBuilderBase& builder, const Polynomial& polynomial,
                            llvm::function_ref<llvm::Value*(unsigned)> value_of) {
  // A scalar stands for all the lanes of a vector that it meets.
  auto apply = [&](llvm::Instruction::BinaryOps op, llvm::Value* a, llvm::Value* b) {
    if (a == nullptr) return b;
    if (b->getType()->isVectorTy()) std::swap(a, b);
    if (a->getType() != b->getType()) {
      b = builder.CreateVectorSplat(llvm::cast<llvm::VectorType>(a->getType())->getElementCount(),
                                    b);
    }
    return builder.CreateBinOp(op, a, b);
  };
  llvm::Value* sum = nullptr;
  for (const auto& [monomial, coefficient] : polynomial.AllTerms()) {
    llvm::Value* term =
        coefficient != 1 || monomial.empty() ? builder.getInt64(coefficient) : nullptr;
    // The first symbols are those that change most often.
    for (const unsigned number : llvm::reverse(monomial)) {
      llvm::Value* symbol = value_of(number);
      llvm::Type* type = symbol->getType()->getWithNewType(builder.getInt64Ty());
      term = apply(llvm::Instruction::Mul, term,
                   symbol->getType()->isPointerTy() ? builder.CreatePtrToInt(symbol, type)
                                                    : builder.CreateSExtOrTrunc(symbol, type));
    }
    sum = apply(llvm::Instruction::Add, sum, term);
  }
  return sum != nullptr ? sum : builder.getInt64(0);
}

void Choice::Offer(Alternative alternative) {
  if (llvm::any_of(alternative, IsHopeless)) return;
  std::erase_if(alternative, [](const Polynomial& p) { return p.AsConstant().has_value(); });
  alternatives_.insert(std::move(alternative));
}

void Condition::Require(const Choice& choice) {
  if (!choice.IsCertain()) choices_.insert(choice);
}

void Condition::Require(const Condition& other) {
  choices_.insert(other.choices_.begin(), other.choices_.end());
}

bool Condition::Mentions(llvm::function_ref<bool(unsigned)> accepts) const {
  for (const Choice& choice : choices_) {
    for (const Alternative& alternative : choice.Alternatives()) {
      for (const Polynomial& polynomial : alternative) {
        if (polynomial.Mentions(accepts)) return true;
      }
    }
  }
  return false;
}

llvm::Value* Condition::Emit(llvm::IRBuilderBase& builder,
                             llvm::ArrayRef<llvm::Value*> symbols) const {
  std::map<Polynomial, llvm::Value*> tests;
  llvm::Value* all_met = builder.getTrue();
  for (const Choice& choice : choices_) {
    llvm::Value* met = builder.getFalse();
    for (const Alternative& alternative : choice.Alternatives()) {
      llvm::Value* holds = builder.getTrue();
      for (const Polynomial& polynomial : alternative) {
        llvm::Value*& test = tests[polynomial];
        if (test == nullptr) {
          test = builder.CreateIsNotNeg(
              EmitPolynomial(builder, polynomial, [&](unsigned s) { return symbols[s]; }));
        }
        holds = builder.CreateAnd(test, holds);
      }
      met = builder.CreateOr(holds, met);
    }
    // Some symbols are computed ahead of the conditions that kept them from overflowing.
    all_met = builder.CreateAnd(builder.CreateFreeze(met), all_met);
  }
  return all_met;
}

}  // namespace hetc::codegen
