// What the AST tells the IR about each construct. Clang generates it as
//
//   int guard __attribute__((cleanup(hetc.acc.end))) = hetc.acc.begin(plan, &guard, slots...);
//   statement
//
// and the plan says what the slots, each an `i64`, a `double` or a pointer, are for.

#ifndef HETC_FRONTEND_CLANG_PLAN_H_
#define HETC_FRONTEND_CLANG_PLAN_H_

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "clang/Basic/SourceLocation.h"
#include "codegen/reduction.h"
#include "frontend/clang/directive.h"

namespace hetc::frontend::c {

inline constexpr char kBeginMarker[] = "hetc.acc.begin";
inline constexpr char kEndMarker[] = "hetc.acc.end";
// `i64 (&guard, k)`: the value of a loop's k-th induction in this iteration.
inline constexpr char kValueMarker[] = "hetc.acc.value";

using Slot = int;
inline constexpr unsigned kFirstSlot = 2;  // Among the arguments of the marker.
inline constexpr Slot kNoSlot = -1;
inline constexpr int kNoOperand = -1;

struct RangePlan {
  Slot first;
  Slot count;
  Slot stride;
  bool indirect;
};

// As Section in openacc/flat_form.h.
struct OperandPlan {
  ClauseKind clause;
  Keyword modifier = Keyword::kAbsent;  // `kPresent` if a clause around the construct maps it.
  std::string name;
  Slot base = kNoSlot;            // None for `private`, which does not look at the original.
  int base_operand = kNoOperand;  // The operand whose result is the base instead.
  Slot holder = kNoSlot;
  Slot element_bytes = kNoSlot;
  std::vector<RangePlan> ranges;  // Innermost first.
  bool implicit = false;
  codegen::ReductionOperator reduction = codegen::ReductionOperator::kAdd;
  std::vector<codegen::ReductionField> fields;
};

// Other storage for a variable inside the construct.
struct Binding {
  enum class Kind : uint8_t {
    kOperand,  // It is where the operand's result points.
    kPointer,  // A new local that holds the operand's result.
    kValue,    // A new local that holds the scalar's value, read before the construct.
    kCopy,     // A new local, copied from the variable inside the construct.
    kFresh,    // A new local with no value.
    kAlias,    // It is where the slot `alias` points.
  };
  enum class Scalar : uint8_t { kOther, kInteger, kFloat, kPointer };

  Kind kind;
  Slot address;
  int operand = kNoOperand;
  Slot alias = kNoSlot;
  Scalar scalar = Scalar::kOther;
  int64_t bytes = 0;
  int64_t alignment = 1;
  bool is_part = false;  // Of a larger variable, whose other parts stay where they are.
  bool is_restrict = false;
};

// A clause without variables.
struct ClausePlan {
  struct Value {
    Keyword keyword;
    Slot slot;
  };

  ClauseKind kind;
  std::vector<int32_t> devices;
  std::vector<Value> values;
};

struct InductionPlan {
  int dimension;
  Slot first;
  Slot step;
  unsigned bits;
  bool no_wrap;
};

// One comparison of a loop's condition, with the values that its sides have at the start.
struct LimitPlan {
  enum class Relation : uint8_t { kLess, kLessOrEqual, kNotEqual };

  Relation relation;
  Slot left;
  Slot right;
  Slot gain;  // What `left - right` grows by in each iteration.
  unsigned bits;
  bool is_signed;
};

struct DimensionPlan {
  std::vector<LimitPlan> limits;
  bool runs_once_if_empty = false;  // For the sake of code that stood around its loop.
};

struct AtomicPlan {
  enum class Action : uint8_t { kRead, kWrite, kUpdate };
  enum class Capture : uint8_t { kNothing, kBefore, kAfter };
  // An update that is one operation in the variable's own type. For any other, the construct's
  // statement computes the new value in `scratch` from the old one.
  enum class Operation : uint8_t { kStatement, kAdd, kSubtract, kAnd, kOr, kXor };

  Action action = Action::kUpdate;
  Capture capture = Capture::kNothing;
  Operation operation = Operation::kStatement;
  Slot target = kNoSlot;
  // Locals of the target's type. The first holds the value to write, or the operation's operand.
  Slot scratch = kNoSlot;
  Slot captured = kNoSlot;
};

struct Plan {
  DirectiveKind kind;
  clang::SourceLocation location;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::vector<OperandPlan> operands;
  std::vector<Binding> bindings;  // Where two match, the first holds.
  std::vector<ClausePlan> clauses;
  std::vector<DimensionPlan> dimensions;  // Of a loop, outermost first.
  std::vector<InductionPlan> inductions;
  AtomicPlan atomic;
  bool is_static = false;  // A `declare` outside any function.
};

struct RoutinePlan {
  std::string symbol;
  std::string level;
  std::string bound_symbol;
  // A lambda's first parameter is its closure, which a function lacks.
  bool is_lambda = false;
  bool bound_is_lambda = false;
};

struct FilePlan {
  std::deque<Plan> constructs;
  std::vector<RoutinePlan> routines;
};

}  // namespace hetc::frontend::c

#endif  // HETC_FRONTEND_CLANG_PLAN_H_
