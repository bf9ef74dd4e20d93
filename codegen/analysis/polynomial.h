// Polynomials with integer coefficients, in which addresses and the bounds of indices are written.
// Arithmetic wraps at 64 bits, as that of addresses does.

#ifndef HETC_CODEGEN_ANALYSIS_POLYNOMIAL_H_
#define HETC_CODEGEN_ANALYSIS_POLYNOMIAL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "llvm/ADT/STLFunctionalExtras.h"

namespace hetc::codegen {

class Polynomial {
 public:
  // The numbers of its symbols, in order, each as often as its power.
  using Monomial = std::vector<unsigned>;
  struct ByDegree {
    bool operator()(const Monomial& a, const Monomial& b) const {
      return a.size() != b.size() ? a.size() < b.size() : a < b;
    }
  };
  using Terms = std::map<Monomial, int64_t, ByDegree>;

  Polynomial(int64_t constant = 0) { Add({}, constant); }  // NOLINT(google-explicit-constructor)
  static Polynomial Symbol(unsigned number);

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }
  auto operator<=>(const Polynomial&) const = default;

  const Terms& AllTerms() const { return terms_; }
  std::optional<int64_t> AsConstant() const;
  // The coefficient of `monomial`; or of the highest one.
  int64_t At(const Monomial& monomial) const;
  int64_t Leading() const { return terms_.empty() ? 0 : terms_.rbegin()->second; }
  bool Mentions(llvm::function_ref<bool(unsigned)> accepts) const;
  // The terms that have none of those symbols.
  Polynomial Without(llvm::function_ref<bool(unsigned)> accepts) const;
  // What multiplies the symbol.
  Polynomial FactorOf(unsigned symbol) const;
  Polynomial With(unsigned symbol, const Polynomial& value) const;
  // Takes away multiples of `divisor`, to leave as little as it can.
  Polynomial Modulo(const Polynomial& divisor) const;

 private:
  void Add(const Monomial& monomial, int64_t coefficient);

  Terms terms_;  // None is zero.
};

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_POLYNOMIAL_H_
