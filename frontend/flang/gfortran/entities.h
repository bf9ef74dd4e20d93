// Spells the types, shapes and constants of a gfortran module in Fortran. Each function gives
// nothing for what Flang would lay out or pass in another way than gfortran does.

#ifndef HETC_FRONTEND_FLANG_GFORTRAN_ENTITIES_H_
#define HETC_FRONTEND_FLANG_GFORTRAN_ENTITIES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "frontend/flang/gfortran/module_file.h"

namespace hetc::frontend::flang::gfortran {

using Spelling = std::optional<std::string>;

// The derived types that are declared so far.
using TypeNames = std::map<int64_t, std::string>;

Spelling SpellConstant(const Item& value, const TypeNames& types);

// `type, attributes::name(shape)`, for a variable, a constant, a component or a function's result.
Spelling SpellObject(const std::string& name, const Symbol& object, const TypeNames& types);

Spelling SpellDummy(const Symbol& dummy, const TypeNames& types);

}  // namespace hetc::frontend::flang::gfortran

#endif  // HETC_FRONTEND_FLANG_GFORTRAN_ENTITIES_H_
