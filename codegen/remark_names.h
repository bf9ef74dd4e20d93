// How remarks travel in a module: from the producers of kernels to code generation, and from there
// through LLVM's optimiser.

#ifndef HETC_CODEGEN_REMARK_NAMES_H_
#define HETC_CODEGEN_REMARK_NAMES_H_

namespace hetc::codegen {

// Starts the name of a string constant that holds a remark: "file:line", a zero, and the text.
inline constexpr char kStoredRemark[] = "hetc.remark";

// A unit attribute of an implicit data operand that a clause of a data region around it names.
inline constexpr char kEnclosedAttribute[] = "hetc.enclosed";

// A kernel's loop that is left to LLVM's vectoriser starts at this column of its own line, by which
// the vectoriser's remarks on it are told from the rest.
inline constexpr unsigned kKernelLoopColumn = 65535;

// Starts each remark on a loop that has no vector code, before the reason.
inline constexpr char kScalarLoopRemark[] = "on a CPU, loop is scalar: ";

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_REMARK_NAMES_H_
