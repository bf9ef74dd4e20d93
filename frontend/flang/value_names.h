// Flang leaves the values of its IR unnamed. This names them after the variables that the debug
// records tie to them, and the addresses of components after those, as Clang does.

#ifndef HETC_FRONTEND_FLANG_VALUE_NAMES_H_
#define HETC_FRONTEND_FLANG_VALUE_NAMES_H_

namespace llvm {
class Module;
}

namespace hetc::frontend::flang {

// It drops the records if the output is to have no debug sections.
void NameValues(llvm::Module& module);

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_VALUE_NAMES_H_
