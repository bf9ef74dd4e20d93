// Turns a gfortran module into the text of a Flang module file, so that Fortran programs can use
// libraries that gfortran built, such as MPI's. Both compilers pass scalars and arrays of explicit
// shape or assumed size alike. A name that needs more is declared so that any use of it is an
// error.

#ifndef HETC_FRONTEND_FLANG_GFORTRAN_TRANSLATE_H_
#define HETC_FRONTEND_FLANG_GFORTRAN_TRANSLATE_H_

#include <functional>
#include <map>
#include <string>

#include "frontend/flang/gfortran/module_file.h"

namespace hetc::frontend::flang::gfortran {

struct Translation {
  std::string text;
  // The symbols under which gfortran defines the module's procedures and variables.
  std::map<std::string, std::string> link_names;
};

// Gives the module of that name from the same folder, or null.
using FindModule = std::function<const ModuleFile*(const std::string&)>;

// What `file` has from modules that can be found is taken from them, so that it stays one entity
// in a program that uses both.
Translation Translate(const std::string& module_name, const ModuleFile& file,
                      const FindModule& find_module);

}  // namespace hetc::frontend::flang::gfortran

#endif  // HETC_FRONTEND_FLANG_GFORTRAN_TRANSLATE_H_
