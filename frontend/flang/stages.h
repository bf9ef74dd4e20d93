// hetc's work on a Fortran file with OpenACC, in the order in which Flang gets to it. The first
// stages work on the text and the parse tree, and the others on MLIR.

#ifndef HETC_FRONTEND_FLANG_STAGES_H_
#define HETC_FRONTEND_FLANG_STAGES_H_

#include <functional>
#include <string_view>
#include <vector>

#include "frontend/flang/semantic_queries.h"
#include "frontend/flang/source_facts.h"

struct MLIRToLLVMPassPipelineConfig;
namespace Fortran::parser {
struct Program;
struct ProgramUnit;
}  // namespace Fortran::parser
namespace mlir {
class ModuleOp;
class PassManager;
}  // namespace mlir

namespace hetc::frontend::flang {

// Before parsing: overwrites `reduction(-:x)`, a list's last comma and `use, intrinsic :: openacc`
// in the prescanned text.
void RespellText(const Fortran::parser::CharBlock& text);

// Once names are resolved: makes `==` and `/=` between LOGICAL values `.eqv.` and `.neqv.`.
void RespellLogicalComparisons(Semantics& semantics, Fortran::parser::ProgramUnit& unit);

// Once names are resolved: splits combined constructs, and reports what Flang's checks miss or
// crash on.
void CheckDirectives(Semantics& semantics, Fortran::parser::ProgramUnit& unit);

// Has Flang resolve the names in directives, and undoes its changes to names that had a meaning.
void KeepNames(const Fortran::parser::ProgramUnit& unit,
               const std::function<void()>& resolve_directives);

// Once the names in directives are resolved too: reports a `bind` of what is no procedure.
void CheckBoundNames(Semantics& semantics, Fortran::parser::ProgramUnit& unit);

// Once expressions are analysed: reports constant sizes that are not positive.
void CheckSizes(Semantics& semantics, Fortran::parser::Program& program);

// After all checks: respells the directives in forms that Flang lowers faithfully (notes.h).
std::vector<ExternalRoutine> RewriteDirectives(Semantics& semantics,
                                               Fortran::parser::Program& program);

// Has Flang leave variables and plain loops in OpenACC regions as they are elsewhere.
void ConfigureFlangLowering();

// Those that return false have printed the errors and emptied the module.

// Has Flang fill `module` with HLFIR, reads the notes, and decides what each variable is in each
// region.
bool PrepareDirectives(mlir::ModuleOp module, const SourceFacts& facts,
                       const std::function<void()>& lower_tree);

bool HasDirectives(mlir::ModuleOp module);

// Takes a prepared module to the LLVM dialect, by way of the flat form.
bool LowerDirectives(mlir::ModuleOp module, MLIRToLLVMPassPipelineConfig& config,
                     std::string_view file,
                     const std::function<void(mlir::PassManager&)>& add_acc_lowering);

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_STAGES_H_
