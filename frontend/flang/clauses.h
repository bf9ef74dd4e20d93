// The prepared form, in which directives pass through Flang's optimiser. Every variable of every
// clause, written or implied, is one ClauseOp among its construct's operands. Where the region sees
// other storage than the code around it, it declares the variable anew, and a tag binds the two:
//
//   %c = acc.getdeviceptr var(%a) {dataClause = acc_copy, hetc.binding = #tag}
//   acc.parallel dataOperands(%c) {
//     %inner = hlfir.declare %a {hetc.binding = #tag}
//
// So Flang's alias analysis still knows each variable, and no address is shared across a border.

#ifndef HETC_FRONTEND_FLANG_CLAUSES_H_
#define HETC_FRONTEND_FLANG_CLAUSES_H_

#include <string>

#include "flang/Optimizer/Builder/FIRBuilder.h"
#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "mlir/Dialect/OpenACC/OpenACC.h"

namespace hetc::frontend::flang {

namespace acc = mlir::acc;
using acc::DataClause;

// Its variable is a descriptor, a descriptor's address, or the address of data of constant size.
// Its bounds count items from zero, and include the upper one.
using ClauseOp = acc::GetDevicePtrOp;

// Attributes of a ClauseOp.
inline constexpr char kBindingAttribute[] = "hetc.binding";
inline constexpr char kOperatorAttribute[] = "hetc.operator";  // A codegen::ReductionOperator.
inline constexpr char kImpliesCopyAttribute[] = "hetc.implies_copy";
inline constexpr char kOptionalAttribute[] = "hetc.optional";  // The variable may be absent.

// On a function that runs before the program starts.
inline constexpr char kConstructorAttribute[] = "hetc.constructor";

fir::FirOpBuilder BuilderBefore(mlir::Operation* op);
fir::FirOpBuilder BuilderInside(mlir::Operation* construct);

// `variable` is any HLFIR variable.
ClauseOp BuildClause(fir::FirOpBuilder& builder, mlir::Location location, DataClause kind,
                     mlir::Value variable, llvm::StringRef name, mlir::ValueRange bounds = {});

void AddClause(mlir::Operation* construct, ClauseOp clause);
void RemoveClause(mlir::Operation* construct, ClauseOp clause);
llvm::SmallVector<ClauseOp> ClausesOf(mlir::Operation* construct);
mlir::MutableOperandRange ClauseOperands(mlir::Operation* construct);

// Binds the clause to the declaration that its region uses.
void Tie(ClauseOp clause, mlir::Operation* declaration);

// Whether the clause gives the region a copy of its own: `private`, `firstprivate`, `reduction`.
bool MakesCopy(ClauseOp clause);

// On HLFIR: the `hlfir.declare` or `hlfir.designate` that the clause names, or null.
mlir::Operation* NamedBy(ClauseOp clause);

// On HLFIR: the declaration of the variable that `value` is, or is a part of; or null.
hlfir::DeclareOp WholeVariable(mlir::Value value);

// As the source spells it.
std::string NameOf(hlfir::DeclareOp variable);

// A number or logical that is neither allocatable nor a pointer.
bool IsPlainScalar(mlir::Value variable);

// An INTENT(IN) argument, but not a pointer, whose target may change.
bool IsUnchanging(fir::FortranVariableOpInterface variable);

bool IsAssumedSize(mlir::Value shape);

bool IsInside(mlir::Operation* op, mlir::Operation* construct);
mlir::Operation* EnclosingCompute(mlir::Operation* op);

// Its time does not grow with the uses that the values have elsewhere.
llvm::SmallVector<mlir::OpOperand*> UsesInside(mlir::ValueRange values, mlir::Operation* construct);

// Whether `accepts` holds for every use of `address` in `construct`, and of the addresses and
// descriptors that are derived from it.
bool AllAccesses(mlir::Value address, mlir::Operation* construct,
                 llvm::function_ref<bool(mlir::OpOperand&)> accepts);
bool IsOnlyRead(mlir::Value address, mlir::Operation* construct);

// On HLFIR: whether code in `scope` may assign the variable under this name.
bool MayAssign(hlfir::DeclareOp variable, mlir::Operation* scope);

// The ops of these kinds in `root`, each after those inside it.
template <typename... Kinds>
llvm::SmallVector<mlir::Operation*> Collect(mlir::Operation* root) {
  llvm::SmallVector<mlir::Operation*> found;
  root->walk([&](mlir::Operation* op) {
    if (mlir::isa<Kinds...>(op)) found.push_back(op);
  });
  return found;
}

template <typename Op>
llvm::SmallVector<Op> All(mlir::Operation* root) {
  return llvm::map_to_vector(Collect<Op>(root), llvm::CastTo<Op>);
}

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_CLAUSES_H_
