// What a variable in a clause comes to: a base address, an element size and ranges of elements.

#ifndef HETC_FRONTEND_CLANG_SECTION_H_
#define HETC_FRONTEND_CLANG_SECTION_H_

#include <optional>
#include <string>
#include <vector>

#include "codegen/reduction.h"
#include "frontend/clang/construct.h"
#include "frontend/clang/marker.h"
#include "llvm/ADT/SmallVector.h"

namespace hetc::frontend::c {

// Its expressions may be evaluated again, anywhere inside the construct.
struct Section {
  struct Range {
    clang::Expr* first;
    clang::Expr* count;
    clang::Expr* stride;
    bool indirect = false;
  };

  std::string name;
  clang::SourceLocation location;
  clang::Expr* variable;  // An lvalue, or a pointer that is not one, such as `this`.
  clang::Expr* base;
  clang::Expr* holder = nullptr;
  bool is_target = false;  // It is what `variable` points to.
  clang::QualType element;
  clang::Expr* element_bytes;
  llvm::SmallVector<Range, 2> ranges;     // Outermost first.
  clang::Expr* written_length = nullptr;  // Of the first dimension; not to be evaluated again.

  bool IsIndirect() const;
};

// A pointer with no subscript is the pointer itself. Faults are reported.
std::optional<Section> AnalyzeSection(Marker& marker, const Construct& construct,
                                      const Variable& variable);

// Makes `range`, which is `[n]`, mean `[0:n]` whenever `condition` holds, and warns of that.
void TakeIndexForLength(Marker& marker, const Variable& variable, clang::Expr* condition,
                        Section::Range& range);

// All of an lvalue.
Section WholeObject(const AstBuilder& ast, clang::Expr* object, std::string name);

// The first `bytes` at which a pointer points.
Section PointerTarget(const AstBuilder& ast, clang::Expr* pointer, clang::Expr* bytes,
                      std::string name);

// An lvalue for the first element of a section that is not indirect.
clang::Expr* FirstElement(const AstBuilder& ast, const Section& section);

// The `index`-th pointer of a `std::vector`: to its first element, then past its last. Null for
// other types.
clang::Expr* VectorPointer(const AstBuilder& ast, clang::Expr* object, int index);

// The pointer in a `std::unique_ptr` with a stateless deleter. Null for other types.
clang::Expr* OwnedPointer(const AstBuilder& ast, clang::Expr* object);

// Returns the operand's number.
int AddOperand(Marker& marker, ClauseKind clause, const Section& section);

// Adds the scalars of `section` that a reduction acts on, and splits arrays into their elements.
bool DescribeReduction(const AstBuilder& ast, codegen::ReductionOperator op, Section& section,
                       std::vector<codegen::ReductionField>& fields);

}  // namespace hetc::frontend::c

#endif  // HETC_FRONTEND_CLANG_SECTION_H_
