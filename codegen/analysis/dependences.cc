#include "codegen/analysis/dependences.h"

#include <cstdlib>
#include <map>
#include <set>
#include <vector>

#include "codegen/memory_uses.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hetc::codegen {
namespace {

// A loop with more pairs of accesses to compare stays in order.
constexpr size_t kMostPairs = 4000;
// Accesses that are this few iterations apart depend on each other unless the loop is tiny.
constexpr int64_t kNearIterations = 8;

Alternative Both(Alternative a, const Alternative& b) {
  a.insert(b.begin(), b.end());
  return a;
}

// Two accesses, of which one writes, in different iterations of one axis.
class PairTest {
 public:
  PairTest(const IndexSpace& space, const Loop& loop, const Loop& root, unsigned axis,
           const Footprint& a, const Footprint& b)
      : space_(space), loop_(loop), root_(root), axis_(axis), a_(a), b_(b) {}

  // They are in one array.
  Choice Within() const {
    Choice choice;
    bool is_near = AreNear(a_.address, b_.address);
    for (const Alternative& way : Separations(a_.address, b_.address)) Offer(choice, way);
    // An address that differs from another modulo a stride differs from it.
    const Polynomial start = a_.address.Without([&](unsigned s) { return Differs(s, axis_); });
    for (const unsigned axis : llvm::make_first_range(a_.ranges)) {
      const Polynomial period = a_.address.FactorOf(axis);
      if (choice.IsCertain() || axis < axis_ || period == 0) continue;
      const Polynomial x = (a_.address - start).Modulo(period);
      const Polynomial y = (b_.address - start).Modulo(period);
      is_near |= AreNear(x, y);
      const Alternative in_one_period = Close(x, y, Magnitude(period));
      for (const Alternative& way : Separations(x, y)) Offer(choice, Both(way, in_one_period));
    }
    return is_near && !choice.IsCertain() ? Choice() : choice;
  }

  // Over the whole nest, so that the condition is the same for all its loops.
  Choice Apart() const {
    Choice choice;
    for (const Alternative& way : Orders(a_.address, b_.address, /*first=*/0)) Offer(choice, way);
    return choice;
  }

  // They have different pointers, which may be to different arrays, or be equal.
  Choice Between(const Polynomial& pointer_gap) const {
    Choice choice = Apart();
    if (choice.Alternatives().empty()) {
      for (const Alternative& way : Orders(a_.address, b_.address, axis_)) Offer(choice, way);
    }
    Footprint moved = b_;
    moved.address = b_.address + pointer_gap;
    if (PairTest(space_, loop_, root_, axis_, a_, moved).Within().IsCertain()) {
      Offer(choice, {pointer_gap, pointer_gap * -1});
    }
    return choice;
  }

 private:
  static Polynomial Magnitude(const Polynomial& stride) {
    const bool falls = stride.Leading() < 0 &&
                       llvm::all_of(
                           stride.AllTerms(),
                           [](const auto& term) { return term.first.empty() || term.second < 0; });
    return falls ? stride * -1 : stride;
  }

  // Whether two iterations may see different values of it, with the axes before `first` fixed.
  bool Differs(unsigned symbol, unsigned first) const {
    return space_.IsAxis(symbol) ? symbol >= first
                                 : space_.VariesIn(symbol, first == 0 ? root_ : loop_);
  }

  // How far the end of `x`, in `a`, goes past the start of `y`, in `b`.
  Polynomial Overhang(const Polynomial& x, const Footprint& a, const Polynomial& y,
                      const Footprint& b, unsigned first, Alternative& assumed) const {
    const Polynomial end = space_.Bound(x + a.bytes, /*upper=*/true, first, a.ranges, assumed);
    const Polynomial start = space_.Bound(y, /*upper=*/false, first, b.ranges, assumed);
    // What differs between iterations must not cancel out.
    auto differs = [&](unsigned s) { return Differs(s, first); };
    if (end.Mentions(differs) || start.Mentions(differs)) assumed.insert(-1);
    return end - start;
  }

  // All of one comes before all of the other.
  std::vector<Alternative> Orders(const Polynomial& x, const Polynomial& y, unsigned first) const {
    std::vector<Alternative> ways(2);
    ways[0].insert(Overhang(x, a_, y, b_, first, ways[0]) * -1);
    ways[1].insert(Overhang(y, b_, x, a_, first, ways[1]) * -1);
    return ways;
  }

  // Both lie in one window of `width` bytes.
  Alternative Close(const Polynomial& x, const Polynomial& y, const Polynomial& width) const {
    Alternative needs;
    needs.insert(width - Overhang(x, a_, y, b_, axis_, needs));
    needs.insert(width - Overhang(y, b_, x, a_, axis_, needs));
    auto differs = [&](unsigned s) { return Differs(s, axis_); };
    if (width.Mentions(differs)) needs.insert(-1);
    return needs;
  }

  std::vector<Alternative> Separations(const Polynomial& x, const Polynomial& y) const {
    std::vector<Alternative> ways = Orders(x, y, axis_);
    const Polynomial stride = x.FactorOf(axis_);
    if (stride != 0 && stride == y.FactorOf(axis_)) {
      // Each iteration keeps to a window of its own.
      const Polynomial travel = stride * Polynomial::Symbol(axis_);
      ways.push_back(Close(x - travel, y - travel, Magnitude(stride)));
    }
    return ways;
  }

  bool AreNear(const Polynomial& x, const Polynomial& y) const {
    const Polynomial stride = x.FactorOf(axis_);
    if (stride == 0 || stride != y.FactorOf(axis_)) return false;
    const Polynomial gap = x - y;
    const Polynomial::Monomial& head = stride.AllTerms().rbegin()->first;
    const int64_t iterations = gap.At(head) / std::abs(stride.Leading());
    return iterations != 0 && std::abs(iterations) <= kNearIterations &&
           (head.empty() ? gap : gap.Modulo(stride)).AsConstant().has_value();
  }

  // Restates the alternative for all iterations of the loops around, so that it precedes the root.
  void Offer(Choice& choice, const Alternative& way) const {
    const Alternative hoisted = Both(space_.Everywhere(Both(way, a_.assumed), a_.ranges),
                                     space_.Everywhere(b_.assumed, b_.ranges));
    if (llvm::all_of(hoisted, [&](const Polynomial& need) { return space_.IsFixed(need); })) {
      choice.Offer(hoisted);
    }
  }

  const IndexSpace& space_;
  const Loop& loop_;
  const Loop& root_;
  unsigned axis_;
  const Footprint& a_;
  const Footprint& b_;
};

std::string DescribeObstacle(llvm::Instruction& instruction) {
  if (instruction.isAtomic()) return "it has an atomic operation";
  if (instruction.isVolatile()) return "it has a volatile access";
  auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->getCalledFunction() == nullptr) return "it has an indirect call";
  if (AsMarker(call, kReduceMarker)) return "a loop in it reduces an array";
  return "it calls '" + llvm::demangle(call->getCalledFunction()->getName()) + "'";
}

// The copy in which the loop, or one around it, gathers a reduction that a clause names.
bool IsAccumulator(llvm::Value* object, const Loop* loop) {
  if (loop == nullptr) return false;
  return IsAccumulator(object, loop->parent) ||
         llvm::any_of(loop->Markers(kReduceMarker), [&](llvm::CallInst* reduce) {
           return reduce->getArgOperand(kReduceCopy) == object;
         });
}

// Inner loops add their totals to a shared scalar atomically.
bool IsOnlyReduced(llvm::Value* scalar, const Loop& loop) {
  std::set<int64_t> operators;
  for (const MemoryUse& use : MemoryUsesOf(scalar)) {
    if (!loop.InBody(use.User())) continue;
    llvm::CallInst* reduce = AsMarker(use.User(), kReduceMarker);
    if (reduce == nullptr) return false;
    operators.insert(ConstantOperand(*reduce, kReduceOperator));
  }
  return operators.size() == 1;
}

class MemoryJudge {
 public:
  MemoryJudge(const Loop& loop, const Loop& root, IndexSpace& space, llvm::ArrayRef<Origin> origins)
      : loop_(loop), root_(root), space_(space), aliasing_(origins, loop.body.getArrayRef()) {}

  Verdict Judge() {
    Collect();
    for (size_t i = 0; i < references_.size() && verdict_.obstacle.empty(); ++i) {
      for (size_t j = 0; j < references_.size() && verdict_.obstacle.empty(); ++j) {
        if (references_[i].writes && (j >= i || !references_[j].writes)) Compare(i, j);
      }
    }
    return verdict_;
  }

 private:
  void Collect() {
    for (llvm::BasicBlock* block : loop_.body) {
      for (llvm::Instruction& instruction : *block) {
        if (AddReferences(instruction, references_)) continue;
        verdict_.obstacle = DescribeObstacle(instruction);
        return;
      }
    }
    llvm::DenseMap<llvm::Value*, bool> exempt;
    llvm::erase_if(references_, [&](const Reference& reference) {
      const auto [entry, is_new] = exempt.try_emplace(ObjectOf(reference.address));
      if (is_new) entry->second = IsExempt(entry->first);
      return entry->second;
    });
    footprints_.resize(references_.size());
  }

  bool IsExempt(llvm::Value* object) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(object);
    if (variable == nullptr) return aliasing_.IsVariable(object) && IsOnlyReduced(object, loop_);
    if (IsPrivate(*variable, loop_) || IsAccumulator(variable, &loop_)) return true;
    // The kernel form would give each iteration its own.
    if (llvm::all_of(MemoryUsesOf(variable), [&](const MemoryUse& use) {
          return loop_.InBody(use.User()) || use.User()->isLifetimeStartOrEnd();
        })) {
      verdict_.obstacle = "its iterations share a variable that is declared outside it";
    }
    return false;
  }

  const Footprint* FootprintOf(size_t i) {
    if (footprints_[i] == nullptr) {
      footprints_[i] = &*distinct_.insert(space_.FootprintOf(references_[i])).first;
    }
    return footprints_[i];
  }

  Polynomial PointerOf(const Footprint& footprint) const {
    const std::optional<unsigned> pointer = space_.PointerIn(footprint.address);
    return pointer ? Polynomial::Symbol(*pointer) : 0;
  }

  void Compare(size_t write, size_t other) {
    if (aliasing_.AreApart(references_[write], references_[other], /*trusts_c_types=*/false))
      return;
    // A loop may convert an array in place, so these are checked too where that is possible.
    const bool differ_in_type = aliasing_.AreApart(references_[write], references_[other]);
    const Footprint& a = *FootprintOf(write);
    const Footprint& b = *FootprintOf(other);
    if (!compared_.insert({&a, &b, differ_in_type}).second) return;
    if (compared_.size() > kMostPairs) {
      verdict_.obstacle = "it has too many accesses to compare";
      return;
    }
    const Polynomial gap = PointerOf(a) - PointerOf(b);
    const unsigned first = space_.FirstAxisOf(loop_);
    for (unsigned axis = first; axis < first + loop_.Trips().size(); ++axis) {
      if (differ_in_type && (a.address.FactorOf(axis) == 0 || b.address.FactorOf(axis) == 0))
        continue;
      const PairTest test(space_, loop_, root_, axis, a, b);
      const Choice choice = gap == 0 ? test.Within() : test.Between(gap);
      if (differ_in_type && choice.Alternatives().empty()) continue;
      if (choice.Alternatives().empty() || a.address.FactorOf(axis) == 0) {
        verdict_.obstacle = Explain(write, other, gap == 0);
        return;
      }
      verdict_.condition.Require(choice);
    }
  }

  std::string Explain(size_t write, size_t other, bool same_pointer) {
    auto is_irregular = [&](size_t i) {
      return FootprintOf(i)->address.Mentions(
          [&](unsigned s) { return space_.VariesIn(s, loop_); });
    };
    const std::string name = aliasing_.NameOf(references_[write].address);
    if (is_irregular(write)) return "it writes " + name + " at places that are not affine";
    if (!same_pointer && FootprintOf(write)->address.FactorOf(space_.FirstAxisOf(loop_)) != 0) {
      return name + " may overlap " + aliasing_.NameOf(references_[other].address);
    }
    if (is_irregular(other)) return "it uses " + name + " at places that are not affine";
    return "its iterations depend on each other through " + name;
  }

  const Loop& loop_;
  const Loop& root_;
  IndexSpace& space_;
  Aliasing aliasing_;
  llvm::SmallVector<Reference> references_;
  std::vector<const Footprint*> footprints_;
  std::set<Footprint> distinct_;
  llvm::DenseSet<std::tuple<const Footprint*, const Footprint*, int>> compared_;
  Verdict verdict_;
};

}  // namespace

Verdict JudgeMemory(const Loop& loop, const Loop& root, IndexSpace& space,
                    llvm::ArrayRef<Origin> origins) {
  return MemoryJudge(loop, root, space, origins).Judge();
}

Choice Disjointness(const Footprint& a, const Footprint& b, const Loop& root,
                    const IndexSpace& space) {
  return PairTest(space, root, root, /*axis=*/0, a, b).Apart();
}

bool IsPrivate(llvm::AllocaInst& variable, const Loop& loop) {
  auto is_inside = [&](llvm::User* user) {
    return loop.scope.contains(llvm::cast<llvm::Instruction>(user)->getParent());
  };
  auto declares = [](llvm::User* user) {
    auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
    return marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
  };
  return llvm::any_of(variable.users(), declares) && llvm::all_of(variable.users(), is_inside) &&
         llvm::all_of(MemoryUsesOf(&variable),
                      [&](const MemoryUse& use) { return is_inside(use.User()); });
}

}  // namespace hetc::codegen
