#include "codegen/analysis/polynomial.h"

#include <algorithm>
#include <iterator>

#include "llvm/ADT/STLExtras.h"

namespace hetc::codegen {

Polynomial Polynomial::Symbol(unsigned number) {
  Polynomial symbol;
  symbol.Add({number}, 1);
  return symbol;
}

void Polynomial::Add(const Monomial& monomial, int64_t coefficient) {
  int64_t& sum = terms_[monomial];
  __builtin_add_overflow(sum, coefficient, &sum);
  if (sum == 0) terms_.erase(monomial);
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms_) a.Add(monomial, coefficient);
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, x] : a.terms_) {
    for (const auto& [right, y] : b.terms_) {
      Polynomial::Monomial both;
      std::ranges::merge(left, right, std::back_inserter(both));
      int64_t coefficient = 0;
      __builtin_mul_overflow(x, y, &coefficient);
      product.Add(both, coefficient);
    }
  }
  return product;
}

std::optional<int64_t> Polynomial::AsConstant() const {
  if (!terms_.empty() && !terms_.rbegin()->first.empty()) return std::nullopt;
  return Leading();
}

int64_t Polynomial::At(const Monomial& monomial) const {
  const auto term = terms_.find(monomial);
  return term != terms_.end() ? term->second : 0;
}

bool Polynomial::Mentions(llvm::function_ref<bool(unsigned)> accepts) const {
  return llvm::any_of(terms_, [&](const auto& term) { return llvm::any_of(term.first, accepts); });
}

Polynomial Polynomial::Without(llvm::function_ref<bool(unsigned)> accepts) const {
  Polynomial rest = *this;
  std::erase_if(rest.terms_, [&](const auto& term) { return llvm::any_of(term.first, accepts); });
  return rest;
}

Polynomial Polynomial::FactorOf(unsigned symbol) const {
  Polynomial factor;
  for (const auto& [monomial, coefficient] : terms_) {
    Monomial rest = monomial;
    if (const auto at = std::ranges::find(rest, symbol); at != rest.end()) {
      rest.erase(at);
      factor.Add(rest, coefficient);
    }
  }
  return factor;
}

Polynomial Polynomial::With(unsigned symbol, const Polynomial& value) const {
  const Polynomial factor = FactorOf(symbol);
  if (factor == 0) return *this;
  return Without([&](unsigned s) { return s == symbol; }) + factor.With(symbol, value) * value;
}

Polynomial Polynomial::Modulo(const Polynomial& divisor) const {
  constexpr int kMostSteps = 64;
  Polynomial rest = *this;
  if (divisor.terms_.empty()) return rest;
  const auto& [head, unit] = *divisor.terms_.rbegin();
  for (int step = 0; step < kMostSteps; ++step) {
    Polynomial quotient;
    for (const auto& [monomial, coefficient] : llvm::reverse(rest.terms_)) {
      if (!std::ranges::includes(monomial, head)) continue;
      // A lone number is rounded to the nearest multiple; anything else has to divide.
      __int128 times = __int128{coefficient} / unit;
      const __int128 left = coefficient - times * unit;
      if (monomial.empty()) {
        times += 2 * left / unit;
      } else if (left != 0) {
        continue;
      }
      Monomial factor;
      std::ranges::set_difference(monomial, head, std::back_inserter(factor));
      quotient.Add(factor, static_cast<int64_t>(times));
      break;
    }
    if (quotient == 0) break;
    rest = rest - quotient * divisor;
    if (head.empty() && quotient.AsConstant()) break;
  }
  return rest;
}

}  // namespace hetc::codegen
