// The little that the parse-tree code needs from Flang's symbols and expressions, whose headers
// take minutes to compile. run_flang.cc, which has them anyway, defines these functions.

#ifndef HETC_FRONTEND_FLANG_SEMANTIC_QUERIES_H_
#define HETC_FRONTEND_FLANG_SEMANTIC_QUERIES_H_

#include <cstdint>
#include <optional>
#include <string>

namespace Fortran::parser {
class CharBlock;
struct Expr;
}  // namespace Fortran::parser
namespace Fortran::semantics {
class SemanticsContext;
class Symbol;
}  // namespace Fortran::semantics

namespace hetc::frontend::flang {

using Semantics = Fortran::semantics::SemanticsContext;

void ReportError(Semantics& semantics, const Fortran::parser::CharBlock& source,
                 const std::string& message);
void ReportWarning(Semantics& semantics, const Fortran::parser::CharBlock& source,
                   const std::string& message);

// Whether the program gives `==` or `/=` a meaning of its own at `source`.
bool DefinesEquality(Semantics& semantics, const Fortran::parser::CharBlock& source);

std::optional<int64_t> IntegerValue(Semantics& semantics, const Fortran::parser::Expr& expression);
std::optional<std::string> StringValue(Semantics& semantics,
                                       const Fortran::parser::Expr& expression);

// Makes `expression` mean an INTEGER(8) constant, whatever its text says.
void SetMeaning(Fortran::parser::Expr& expression, int64_t value);

// The size in bytes of an integer variable; zero for any other symbol.
int IntegerKind(const Fortran::semantics::Symbol& symbol);

bool IsLogical(const Fortran::semantics::Symbol& symbol);
bool IsInCommonBlock(const Fortran::semantics::Symbol& symbol);
bool HasTypeOrRank(const Fortran::semantics::Symbol& symbol);

// A name that has only a type may be an external function's.
bool MayNameProcedure(const Fortran::semantics::Symbol& symbol);

// The IR's name for a procedure with no explicit interface; empty for any other symbol.
std::string ExternalName(const Fortran::semantics::Symbol& symbol);
std::string MangledName(const Fortran::semantics::Symbol& symbol);

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_SEMANTIC_QUERIES_H_
