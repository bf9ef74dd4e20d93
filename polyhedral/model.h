// What one region's statements read and write, and the order that this imposes on them.
//
// A scalar counts as an array with an element for each iteration of the loops that its value does
// not outlive. Temporaries then cause no dependences between iterations. Whether it really needs
// that much storage is settled once there is a schedule.

#ifndef HETC_POLYHEDRAL_MODEL_H_
#define HETC_POLYHEDRAL_MODEL_H_

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "polyhedral/presburger.h"

namespace polly {
class MemoryAccess;
class Scop;
class ScopArrayInfo;
class ScopStmt;
}  // namespace polly

namespace hetc::polyhedral {

struct Variable {
  const polly::ScopArrayInfo* info = nullptr;
  std::string name;
  bool is_scalar = false;
  unsigned rank = 0;
  std::vector<isl::pw_aff> sizes;  // Of each dimension of an array but the first.
  bool crosses_border = false;     // A scalar whose value enters or leaves the region.
  // From instances to elements.
  isl::union_map reads;
  isl::union_map writes;
  isl::union_map certain_writes;

  isl::union_map Accesses() const { return reads.unite(writes); }
};

struct Access {
  polly::MemoryAccess* source;
  const Variable* variable;
  isl::map element;
  bool writes;
};

class Model {
 public:
  explicit Model(polly::Scop& scop);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  polly::Scop& Scop() const { return scop_; }
  // What is known of the parameters, without the ranges of wide types: with those, most of isl's
  // numbers outgrow a word, which its quota does not count.
  isl::set Context() const;
  // Whether each access touches exactly one element.
  bool IsExact() const { return is_exact_; }
  const std::deque<Variable>& Variables() const { return variables_; }
  // A scalar may take storage of at most this rank: no more than the region's arrays have.
  unsigned LargestRank() const { return largest_rank_; }

  // `instances` are those of one statement.
  static polly::ScopStmt* StatementOf(const isl::set& instances);
  const std::vector<Access>& AccessesOf(const isl::set& instances) const;
  // Of the statements that are inside the most loops.
  static std::vector<isl::set> Deepest(const isl::union_set& instances);

  // The pairs among `instances` that must keep their order; the others follow from these.
  isl::union_map Dependences(const isl::union_set& instances) const;
  // All pairs that touch one element, one of them writing.
  isl::union_map Conflicts(const isl::union_set& from, const isl::union_set& to) const;
  // Whether some element may be read before the region has written it.
  bool ReadsOldValues(const Variable& variable) const;

 private:
  std::vector<isl::map> ElementsOfArray(Variable& array,
                                        llvm::ArrayRef<polly::MemoryAccess*> accesses);
  void AddVariable(const polly::ScopArrayInfo& info, llvm::ArrayRef<polly::MemoryAccess*> accesses);

  polly::Scop& scop_;
  isl::schedule order_;
  std::deque<Variable> variables_;
  std::map<const polly::ScopStmt*, std::vector<Access>> accesses_;
  Variable all_;
  unsigned largest_rank_ = 1;
  bool is_exact_ = true;
};

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_MODEL_H_
