#include "frontend/flang/gfortran/entities.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

namespace hetc::frontend::flang::gfortran {
namespace {

// Flang has a descriptor for each of these, and gfortran an address or a descriptor of its own.
constexpr std::array kForeignFlags = {"POINTER",       "ALLOCATABLE", "PROC_POINTER",
                                      "THREADPRIVATE", "CODIMENSION", "CRAY_POINTER",
                                      "CRAY_POINTEE",  "IS_CLASS"};

// The bit of `!GCC$ ATTRIBUTES NO_ARG_CHECK`.
constexpr int64_t kNoArgumentCheck = 1 << 5;

bool IsForeign(const Symbol& symbol) {
  return std::ranges::any_of(kForeignFlags, [&](const char* flag) { return symbol.Has(flag); });
}

std::string Flags(const Symbol& symbol, std::initializer_list<const char*> flags) {
  std::string text;
  for (const char* flag : flags) {
    if (symbol.Has(flag)) text += std::string(",") + flag;
  }
  return text;
}

Spelling IntegerIn(const Item& expression) {
  if (expression[0].text != "CONSTANT") return std::nullopt;
  return std::to_string(expression[3].Number());
}

// A length that is not constant is the actual argument's.
Spelling SpellType(const Item& type, const TypeNames& types) {
  const std::string& category = type[0].text;
  const std::string kind = std::to_string(type[1].Number());
  // Flang has these only if it is built with a library for them.
  if ((category == "REAL" || category == "COMPLEX") && kind == "16") return std::nullopt;
  if (category == "INTEGER" || category == "REAL" || category == "COMPLEX" ||
      category == "LOGICAL") {
    return category + "(" + kind + ")";
  }
  if (category == "CHARACTER" && type[7].text != "DEFERRED_CL") {
    return "character(" + IntegerIn(type[6][0]).value_or("*") + "," + kind + ")";
  }
  if (category == "ASSUMED") return "type(*)";
  const auto derived = types.find(type[1].Number());
  if (category != "DERIVED" || derived == types.end()) return std::nullopt;
  return "type(" + derived->second + ")";
}

Spelling SpellShape(const Item& shape) {
  if (shape.items.empty()) return "";
  if (shape[2].text != "EXPLICIT") return std::nullopt;
  std::string text;
  for (size_t at = 3; at < shape.items.size(); at += 2) {
    const Spelling lower = IntegerIn(shape[at]);
    const Spelling upper = IntegerIn(shape[at + 1]);
    if (!lower || !upper) return std::nullopt;
    text += (at == 3 ? "(" : ",") + *lower + "_8:" + *upper + "_8";
  }
  return text + ")";
}

// A caller needs only the rank of an array that goes by its address.
Spelling SpellDummyShape(const Item& shape) {
  if (shape.items.empty()) return "";
  if (shape[2].text != "EXPLICIT" && shape[2].text != "ASSUMED_SIZE") return std::nullopt;
  std::string text = "(";
  for (size_t at = 5; at < shape.items.size(); at += 2) text += "1,";
  return text + "*)";
}

// gfortran writes hexadecimal digits, `@`, and a power of 16.
Spelling SpellReal(const std::string& text, int64_t kind) {
  const size_t at = text.find('@');
  if (at == std::string::npos) return std::nullopt;
  const size_t sign = text.starts_with('-') ? 1 : 0;
  const std::string digits = "0x" + text.substr(sign, at - sign);
  char* end = nullptr;
  const long double value = std::scalblnl(std::strtold(digits.c_str(), &end),
                                          4L * std::strtol(text.c_str() + at + 1, nullptr, 10));
  if (*end != '\0' || !std::isfinite(value)) return std::nullopt;
  std::array<char, 48> decimal;
  std::snprintf(decimal.data(), decimal.size(), "%.24Le_", sign != 0 ? -value : value);
  return decimal.data() + std::to_string(kind);
}

// gfortran doubles a backslash, and writes `\U` and eight digits for a byte that does not print.
// Flang's module files have the escapes of C.
std::string SpellCharacters(std::string_view text) {
  std::string spelled = "\"";
  while (!text.empty()) {
    const size_t length = text.starts_with("\\U") ? 10 : text[0] == '\\' ? 2 : 1;
    const std::string piece(text.substr(0, length));
    text.remove_prefix(piece.size());
    const unsigned byte = piece.size() == 10 ? std::strtoul(&piece[2], nullptr, 16) : piece[0];
    std::array<char, 8> escape;
    std::snprintf(escape.data(), escape.size(), "\\%03o", byte & 0xff);
    spelled += escape.data();
  }
  return spelled + "\"";
}

Spelling SpellScalar(const Item& value) {
  const std::string& category = value[1][0].text;
  const int64_t kind = value[1][1].Number();
  const std::string suffix = "_" + std::to_string(kind);
  if (category == "INTEGER") return value[3].text + suffix;
  if (category == "LOGICAL") return (value[3].Number() != 0 ? ".true." : ".false.") + suffix;
  if (category == "REAL") return SpellReal(value[3].text, kind);
  if (category == "CHARACTER" && kind == 1) return SpellCharacters(value[4].text);
  const Spelling real = SpellReal(value[3].text, kind);
  const Spelling imaginary = SpellReal(value[4].text, kind);
  if (category != "COMPLEX" || !real || !imaginary) return std::nullopt;
  return "(" + *real + "," + *imaginary + ")";
}

Spelling SpellElements(const Item& elements, const TypeNames& types) {
  std::string text;
  for (const Item& element : elements.items) {
    const Spelling value = SpellConstant(element[0], types);
    // The second part is the counter of an implied loop.
    if (!value || !element[1].items.empty()) return std::nullopt;
    text += (text.empty() ? "" : ",") + *value;
  }
  return text;
}

}  // namespace

Spelling SpellConstant(const Item& value, const TypeNames& types) {
  if (value[0].text == "CONSTANT") return SpellScalar(value);
  const Spelling elements = SpellElements(value[3], types);
  if (!elements) return std::nullopt;
  if (const auto type = types.find(value[1][1].Number());
      value[0].text == "STRUCTURE" && type != types.end()) {
    return type->second + "(" + *elements + ")";
  }
  if (value[0].text != "ARRAY" || elements->empty()) return std::nullopt;
  if (value[2].Number() == 1) return "[" + *elements + "]";
  std::string extents;
  for (const Item& extent : value[4].items) extents += (extents.empty() ? "" : ",") + extent.text;
  return "reshape([" + *elements + "],[" + extents + "])";
}

Spelling SpellObject(const std::string& name, const Symbol& object, const TypeNames& types) {
  const Spelling type = SpellType(object.type, types);
  const Spelling shape = SpellShape(object.shape);
  if (!type || !shape || type->find('*') != std::string::npos || IsForeign(object)) {
    return std::nullopt;
  }
  return *type + (object.Is("PARAMETER") ? ",parameter" : "") +
         Flags(object, {"TARGET", "VOLATILE", "PROTECTED"}) + "::" + name + *shape;
}

Spelling SpellDummy(const Symbol& dummy, const TypeNames& types) {
  if (IsForeign(dummy) || dummy.name.empty()) return std::nullopt;
  if (dummy.Is("PROCEDURE")) {
    return "procedure()" + Flags(dummy, {"OPTIONAL"}) + "::" + dummy.name + "\n";
  }
  const Spelling type = SpellType(dummy.type, types);
  const Spelling shape = SpellDummyShape(dummy.shape);
  if (!type || !shape) return std::nullopt;
  // gfortran passes a flag beside an optional value.
  if (dummy.Has("VALUE") && dummy.Has("OPTIONAL")) return std::nullopt;
  std::string text = *type + Flags(dummy, {"VALUE", "OPTIONAL", "TARGET", "ASYNCHRONOUS"});
  const std::string& intent = dummy.attributes[1].text;
  if (intent != "UNKNOWN-INTENT") text += ",intent(" + intent + ")";
  text += "::" + dummy.name;
  if ((dummy.attributes[5].Number() & kNoArgumentCheck) == 0) return text + *shape + "\n";
  // As a scalar it also takes an element of a pointer or assumed-shape array. Flang still packs a
  // section that is not contiguous.
  return text + "\n!dir$ ignore_tkr(tkr) " + dummy.name + "\n";
}

}  // namespace hetc::frontend::flang::gfortran
