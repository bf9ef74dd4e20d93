// What a data clause says of a variable, kept so that messages can give its bounds and name its
// elements in the language of the source.

#ifndef HETC_RUNTIME_DATA_VARIABLE_H_
#define HETC_RUNTIME_DATA_VARIABLE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/abi.h"
#include "runtime/data/section.h"
#include "runtime/library.h"

namespace hetc::runtime {

// `count` adjacent numbers in each item of an array.
struct Member {
  size_t bytes() const { return bits == 80 ? 16 : bits / 8; }  // Of a real number or one part.

  char kind;  // 'i', 'u', 'f', or 'z' for complex.
  size_t bits;
  size_t offset = 0;
  size_t count = 1;
  std::string path;  // Such as ".x"; empty if the item is a number.
};

// The text that follows the name of an operand with kHetcTyped, as in "c24[10][20] f64+0*3.x".
//
//   c, p or f      C; C, for a pointer whose dimensions count bytes; or Fortran
//   24             the bytes of an item
//   [10][20]       in C, an element is such an array of items; 0 is an extent that is not constant
//   f64+0*3.x      for each member: its kind, bits, offset, count and path
//
// Pointers, unions and bit-fields have no members.
struct ElementType {
  explicit ElementType(const char* text);

  char language;
  size_t item_bytes;
  std::vector<size_t> extents;
  std::vector<Member> members;
};

class Variable {
 public:
  // One number in it.
  struct Scalar {
    Address address;
    const Member* member;
  };

  Variable() = default;
  explicit Variable(const Part& part);

  void Outlive(const Library& library) {
    library.Keep(name_);
    library.Keep(type_);
  }

  // Null for data that an API routine names, and for the rows' pointers.
  const char* type() const { return type_; }
  // With the values of its bounds, as in "a[0:100]"; empty if it is no array section.
  std::string Section() const;
  // Whether both are parts of one array, or have one name.
  bool HasBaseOf(const Variable& other) const { return base_ == other.base_; }
  bool HasNameOf(const Variable& other) const {
    return type_ != nullptr && other.type_ != nullptr && Stem() == other.Stem();
  }

  // `type` is the variable's own, and addresses are the host's.
  std::optional<Scalar> ScalarAt(const ElementType& type, Address address) const;
  std::string NameOf(const ElementType& type, const Scalar& scalar) const;

 private:
  std::string Stem() const;
  // The offset of the address in its element. `subscripts` may be null.
  size_t Locate(const ElementType& type, Address address, std::vector<int64_t>* subscripts) const;

  const char* name_ = nullptr;
  const char* type_ = nullptr;
  Address base_ = 0;
  std::vector<HetcDimension> dimensions_;
  size_t rank_ = 0;             // Of the operand. A row has fewer dimensions.
  std::optional<int64_t> row_;  // Of an array of pointers.
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_DATA_VARIABLE_H_
