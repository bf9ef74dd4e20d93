// The addresses that a nest of counted loops touches, as polynomials in the loops' indices and in
// values that are not understood any further.

#ifndef HETC_CODEGEN_ANALYSIS_INDEX_SPACE_H_
#define HETC_CODEGEN_ANALYSIS_INDEX_SPACE_H_

#include <map>
#include <vector>

#include "codegen/analysis/aliasing.h"
#include "codegen/analysis/condition.h"
#include "codegen/analysis/polynomial.h"
#include "codegen/kernel_form.h"
#include "llvm/IR/Dominators.h"

namespace hetc::codegen {

// The first and last value of each index, by its symbol.
using Ranges = std::map<unsigned, std::pair<Polynomial, Polynomial>>;

struct Footprint {
  Polynomial address;
  Polynomial bytes;
  Ranges ranges;        // Where it is touched.
  Alternative assumed;  // What keeps narrow subscripts from wrapping.

  auto operator<=>(const Footprint&) const = default;
};

class IndexSpace {
 public:
  IndexSpace(const Loop& root, const llvm::DominatorTree& dominators);

  // The first symbols are the axes: the dimensions of the loops, outer ones first. An axis is its
  // loop's counter (absolute_counters.h), if there is one, and otherwise its index.
  unsigned FirstAxisOf(const Loop& loop) const { return first_axes_.at(loop.begin); }
  bool IsAxis(unsigned symbol) const { return symbol < axes_.size(); }
  unsigned AxisCount() const { return axes_.size(); }
  const Loop& LoopOf(unsigned axis) const { return *axes_[axis].loop; }
  llvm::ArrayRef<llvm::Value*> Symbols() const { return symbols_; }
  // Whether the symbol is neither an axis nor the same throughout the loop.
  bool VariesIn(unsigned symbol, const Loop& loop) const;

  // Whether the polynomial can be computed before the root; and whether that holds but for axes.
  bool IsFixed(const Polynomial& value) const;
  bool IsRegular(const Polynomial& value) const;
  // The symbol that an address is an offset from.
  std::optional<unsigned> PointerIn(const Polynomial& address) const;

  Footprint FootprintOf(const Reference& reference);
  // An integer, as a signed number.
  Polynomial Read(llvm::Value* value);
  // The first value of an axis, and the one after its last. That may be less than the first, if the
  // loop has no iterations. Adds what it assumes to `condition`.
  std::pair<Polynomial, Polynomial> Extent(unsigned axis, Condition& condition);

  // Gets a polynomial that is at least zero if `is_order`, and otherwise not zero.
  using Fact = llvm::function_ref<void(const Polynomial&, bool is_order)>;
  // Reports what follows from the condition's value. Returns whether that says all.
  bool ReadCondition(llvm::Value* condition, bool holds, Fact report);

  // What ensures that each of `needs` is at least zero all over the ranges. It may not be fixed.
  Alternative Everywhere(const Alternative& needs, const Ranges& ranges) const;

  // A bound of `value` while the axes from `first` on go through their ranges. Adds what it assumes
  // about the signs of strides. Axes that it cannot take out stay in the result.
  Polynomial Bound(Polynomial value, bool upper, unsigned first, const Ranges& ranges,
                   Alternative& assumed) const;

 private:
  struct Axis {
    const Loop* loop;
    llvm::Value* trips;
    llvm::Value* first;  // Null for zero.
  };

  void AddAxes(const Loop& loop);
  Ranges RangesAt(llvm::Instruction& instruction);
  std::optional<Polynomial> ExactTrips(llvm::Value* trips);
  Polynomial Opaque(llvm::Value* value);
  // Congruent to the value, at its own width; and equal to it, as a signed or unsigned number.
  Polynomial Wrapping(llvm::Value* value);
  Polynomial Signed(llvm::Value* value);
  Polynomial Extended(llvm::Value* narrow, llvm::Value* stand_in, bool is_signed);
  std::optional<Polynomial> Compose(llvm::Value* value,
                                    Polynomial (IndexSpace::*read)(llvm::Value*));
  Polynomial Address(llvm::Value* address);
  // For a loop that has iterations.
  Polynomial Trips(llvm::Value* trips);
  bool Narrow(llvm::Value* condition, bool holds, Fact report);

  const Loop& root_;
  const llvm::DominatorTree& dominators_;
  std::vector<Axis> axes_;
  llvm::DenseMap<llvm::Value*, unsigned> first_axes_;
  std::vector<llvm::Value*> symbols_;
  llvm::DenseMap<llvm::Value*, unsigned> numbers_;
  // Of the footprint that is being worked out.
  Alternative assumed_;
  int steps_left_ = 0;
};

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_ANALYSIS_INDEX_SPACE_H_
