// Flang's entry points for assignment, allocation and pointers. Memory comes from the device's
// heap.

#include <cstdint>
#include <new>

#include "codegen/device_library/library/derived_type.h"
#include "codegen/device_library/library/descriptor.h"
#include "codegen/device_library/library/export.h"

namespace hetc::device_library {
namespace {

// STAT= gets the same numbers as on the host.
enum Status : uint8_t { kSuccess = 0, kNotAllocated = 11, kAlreadyAllocated = 12, kNoMemory = 19 };

enum AssignOption : uint8_t {
  kKeepsLength = 1,  // Of an allocatable character variable.
  kTakesType = 2,    // The left side is polymorphic.
  kIsUndefined = 4,  // The left side has no components to free.
};

struct Span {
  const char* begin;
  const char* end;
};

Span SpanOf(const Descriptor& array) {
  Span span = {array.base, array.base + array.element_size};
  for (int d = 0; d < array.rank; ++d) {
    const int64_t reach = (array.dim(d).extent - 1) * array.dim(d).stride;
    (reach < 0 ? span.begin : span.end) += reach;
  }
  return span;
}

bool MayOverlap(const Descriptor& a, const Descriptor& b) {
  const Span x = SpanOf(a);
  const Span y = SpanOf(b);
  return x.begin < y.end && y.begin < x.end;
}

bool Conforms(const Descriptor& to, const Descriptor& from) {
  for (int d = 0; d < from.rank; ++d) {
    if (to.dim(d).extent != from.dim(d).extent) return false;
  }
  return true;
}

// Truncates a string, or pads it with blanks.
void CopyElement(char* to, int64_t size, const Descriptor& from, int64_t index) {
  __builtin_memcpy(to, from.At(index), Min(size, from.element_size));
  if (size <= from.element_size || from.category() != Category::kCharacter) return;
  for (int64_t i = from.element_size; i < size; ++i) {
    to[i] = (i & (from.character_size() - 1)) == 0 ? ' ' : '\0';
  }
}

void CopyElements(const Descriptor& to, const Descriptor& from) {
  for (int64_t i = 0, count = to.Count(); i < count; ++i) {
    CopyElement(to.At(i), to.element_size, from, i);
  }
}

void TakeType(Descriptor& to, const Descriptor& from) {
  to.type = from.type;
  to.element_size = from.element_size;
  to.set_derived(from.derived());
}

void TakeBounds(Descriptor& to, const Descriptor& from) {
  for (int d = 0; d < from.rank; ++d) {
    to.dim(d) = from.dim(d);
    if (to.dim(d).extent == 0) to.dim(d).lower = 1;
  }
}

// A contiguous deep copy of `from`, as `count` elements of `size` bytes.
char* Stage(const Descriptor& from, int64_t count, int64_t size, const DerivedType* type) {
  char* staged = AllocateBytes(count * size);
  for (int64_t i = 0; i < count; ++i) {
    CopyElement(staged + i * size, size, from, i);
    VisitObject(ComponentTask::kDuplicate, staged + i * size, type);
  }
  return staged;
}

void Reallocate(Descriptor& to, const Descriptor& from, bool takes_type, int options) {
  if (to.base == nullptr && from.rank < to.rank) Fail("a scalar is assigned to no array");
  char* staged = Stage(from, (from.rank == 0 ? to : from).Count(),
                       (takes_type ? from : to).element_size, (takes_type ? from : to).derived());
  if ((options & kIsUndefined) == 0) VisitElements(ComponentTask::kDestroy, to);
  if (takes_type) TakeType(to, from);
  TakeBounds(to, from);
  if (to.base != nullptr) free(to.base);
  to.SetContiguousStrides();
  to.base = staged;
}

[[gnu::noinline]] void Assign(Descriptor& to, const Descriptor& from, int options) {
  const DerivedType* type = to.derived();
  if (to.attribute == Descriptor::kAllocatable) {
    const bool takes_type = (options & kTakesType) != 0 ||
                            (to.category() == Category::kCharacter && !(options & kKeepsLength));
    const bool changes_type =
        to.element_size != from.element_size || to.type != from.type || type != from.derived();
    if (to.base == nullptr || !Conforms(to, from) || (takes_type && changes_type)) {
      return Reallocate(to, from, takes_type, options);
    }
  }
  const int64_t count = to.Count();
  if (from.rank != 0 && from.Count() != count) Fail("the sides of an assignment differ in size");
  if (type == nullptr && !MayOverlap(to, from)) return CopyElements(to, from);
  char* staged = Stage(from, count, to.element_size, type);
  if ((options & kIsUndefined) == 0) VisitElements(ComponentTask::kDestroy, to);
  for (int64_t i = 0; i < count; ++i) {
    __builtin_memcpy(to.At(i), staged + i * to.element_size, to.element_size);
  }
  free(staged);
}

// The last arguments of ALLOCATE and DEALLOCATE.
struct Handler {
  bool has_status;
  const Descriptor* message;

  int Report(Status status, const char* text) const {
    if (!has_status) Fail(text);
    for (int64_t i = 0; message != nullptr && i < message->element_size; ++i) {
      if (message->base != nullptr) message->base[i] = *text != 0 ? *text++ : ' ';
    }
    return status;
  }
};

// An allocated variable stays as it is through an ALLOCATE, which fails.
bool IsTaken(const Descriptor& variable, Descriptor::Attribute attribute) {
  return attribute == Descriptor::kAllocatable && variable.base != nullptr;
}

// A character variable keeps the length that it was declared with.
void ApplyMold(Descriptor& variable, const Descriptor& mold, int rank) {
  variable.rank = static_cast<uint8_t>(rank);
  if (variable.category() != Category::kCharacter || variable.element_size == 0) {
    TakeType(variable, mold);
  }
  if (mold.rank == rank) TakeBounds(variable, mold);
}

int AllocateVariable(Descriptor& variable, const Descriptor* source, Handler handler) {
  if (IsTaken(variable, variable.attribute)) {
    return handler.Report(kAlreadyAllocated, "the variable is already allocated");
  }
  variable.SetContiguousStrides();
  const int64_t size = Max<int64_t>(variable.Count() * variable.element_size, 1);
  variable.base = static_cast<char*>(malloc(size));
  if (variable.base == nullptr) return handler.Report(kNoMemory, "the device's heap is exhausted");
  if (source != nullptr) CopyElements(variable, *source);
  VisitElements(source != nullptr ? ComponentTask::kDuplicate : ComponentTask::kInitialize,
                variable);
  return kSuccess;
}

int DeallocateVariable(Descriptor& variable, Handler handler) {
  if (variable.base == nullptr) return handler.Report(kNotAllocated, "nothing is allocated");
  VisitElements(ComponentTask::kDestroy, variable);
  free(variable.base);
  variable.base = nullptr;
  return kSuccess;
}

void SetDeclaredType(Descriptor& variable, const DerivedType* type) {
  variable.type = type != nullptr ? TypeCode(Category::kDerived, 0) : int8_t{-1};
  variable.set_derived(type);
}

bool IsContiguous(const Descriptor& array, int leading_dimensions) {
  int64_t stride = array.element_size;
  bool has_gap = false;
  for (int d = 0; d < Min<int>(leading_dimensions, array.rank); ++d) {
    has_gap |= array.dim(d).extent != 1 && array.dim(d).stride != stride;
    stride *= array.dim(d).extent;
  }
  return !has_gap || stride == 0;
}

// Flang gives an array constructor of unknown length 80 bytes for its state.
struct ArrayConstructor {
  Descriptor& result;
  int64_t count;
  int64_t capacity;
  bool takes_length;
  bool grows;

  char* Append() {
    const int64_t size = result.element_size;
    if (grows && count == capacity) {
      capacity = 2 * capacity + 4;
      char* larger = AllocateBytes(capacity * size);
      __builtin_memcpy(larger, result.base, count * size);
      free(result.base);
      result.base = larger;
    }
    if (grows) result.dim(0) = {1, count + 1, size};
    return result.base + size * count++;
  }
};

}  // namespace

#define ASSIGNMENT(name, options)                                                 \
  void FORTRAN(name)(Descriptor & to, const Descriptor& from, const char*, int) { \
    Assign(to, from, options);                                                    \
  }

// What allocatables and pointers have alike.
#define ALLOCATION(Kind, Init, suffix)                                                             \
  void FORTRAN(Kind##SetBounds)(Descriptor & variable, int d, int64_t lower, int64_t upper) {      \
    if (IsTaken(variable, Descriptor::k##Kind)) return;                                            \
    variable.dim(d) = upper < lower ? Dimension{1, 0, 0} : Dimension{lower, upper - lower + 1, 0}; \
  }                                                                                                \
  void FORTRAN(Kind##Init##Intrinsic##suffix)(Descriptor & variable, int category, int kind,       \
                                              int rank, int) {                                     \
    if (IsTaken(variable, Descriptor::k##Kind)) return;                                            \
    const auto type = static_cast<Category>(category);                                             \
    variable.Establish(TypeCode(type, kind), IntrinsicSize(type, kind), rank,                      \
                       Descriptor::k##Kind);                                                       \
  }                                                                                                \
  void FORTRAN(Kind##Init##Character##suffix)(Descriptor & variable, int64_t length, int kind,     \
                                              int rank, int) {                                     \
    if (IsTaken(variable, Descriptor::k##Kind)) return;                                            \
    variable.Establish(TypeCode(Category::kCharacter, kind), Max<int64_t>(length, 0) * kind, rank, \
                       Descriptor::k##Kind);                                                       \
  }                                                                                                \
  void FORTRAN(Kind##Init##Derived##suffix)(Descriptor & variable, const DerivedType& type,        \
                                            int rank, int) {                                       \
    if (IsTaken(variable, Descriptor::k##Kind)) return;                                            \
    variable.Establish(0, type.size, rank, Descriptor::k##Kind);                                   \
    SetDeclaredType(variable, &type);                                                              \
  }                                                                                                \
  void FORTRAN(Kind##ApplyMold)(Descriptor & variable, const Descriptor& mold, int rank) {         \
    if (IsTaken(variable, Descriptor::k##Kind)) return;                                            \
    ApplyMold(variable, mold, rank);                                                               \
  }                                                                                                \
  int FORTRAN(Kind##AllocateSource)(Descriptor & variable, const Descriptor& source,               \
                                    bool has_status, const Descriptor* message, const char*,       \
                                    int) {                                                         \
    return AllocateVariable(variable, &source, {has_status, message});                             \
  }                                                                                                \
  int FORTRAN(Kind##Deallocate)(Descriptor & variable, bool has_status, const Descriptor* message, \
                                const char*, int) {                                                \
    return DeallocateVariable(variable, {has_status, message});                                    \
  }                                                                                                \
  int FORTRAN(Kind##DeallocatePolymorphic)(Descriptor & variable, const DerivedType* declared,     \
                                           bool has_status, const Descriptor* message,             \
                                           const char*, int) {                                     \
    const int status = DeallocateVariable(variable, {has_status, message});                        \
    if (status == kSuccess) SetDeclaredType(variable, declared);                                   \
    return status;                                                                                 \
  }

extern "C" {

ASSIGNMENT(Assign, 0)
ASSIGNMENT(AssignTemporary, kTakesType | kIsUndefined)
ASSIGNMENT(AssignExplicitLengthCharacter, kKeepsLength)
ASSIGNMENT(AssignPolymorphic, kTakesType)

ALLOCATION(Allocatable, Init, ForAllocate)
ALLOCATION(Pointer, Nullify, )

int FORTRAN(AllocatableAllocate)(Descriptor& variable, int64_t*, bool has_status,
                                 const Descriptor* message, const char*, int, void*) {
  return AllocateVariable(variable, nullptr, {has_status, message});
}

int FORTRAN(PointerAllocate)(Descriptor& variable, bool has_status, const Descriptor* message,
                             const char*, int, void*) {
  return AllocateVariable(variable, nullptr, {has_status, message});
}

int FORTRAN(MoveAlloc)(Descriptor& to, Descriptor& from, const DerivedType* declared, bool,
                       const Descriptor*, const char*, int) {
  if (to.base == from.base) return kSuccess;
  if (to.base != nullptr) DeallocateVariable(to, {});
  if (from.base == nullptr) return kSuccess;
  to.CopyFrom(from);
  from.base = nullptr;
  if (declared != nullptr) SetDeclaredType(from, declared);
  return kSuccess;
}

// The copy shares its components' allocations with the variable, which it stands in for.
void FORTRAN(CopyInAssign)(Descriptor& copy, const Descriptor& variable, const char*, int) {
  copy.CopyFrom(variable);
  copy.attribute = Descriptor::kAllocatable;
  copy.Allocate();
  CopyElements(copy, variable);
}

void FORTRAN(CopyOutAssign)(const Descriptor* variable, Descriptor& copy, const char*, int) {
  if (variable != nullptr) CopyElements(*variable, copy);
  free(copy.base);
  copy.base = nullptr;
}

void FORTRAN(ShallowCopyDirect)(const Descriptor& to, const Descriptor& from, const char*, int) {
  CopyElements(to, from);
}

void FORTRAN(Initialize)(const Descriptor& variable, const char*, int) {
  VisitElements(ComponentTask::kInitialize, variable);
}

void FORTRAN(Destroy)(const Descriptor& variable) {
  VisitElements(ComponentTask::kDestroy, variable);
}

void FORTRAN(DestroyWithoutFinalization)(const Descriptor& variable) { FORTRAN(Destroy)(variable); }

bool FORTRAN(IsContiguous)(const Descriptor& array) { return IsContiguous(array, array.rank); }
bool FORTRAN(IsContiguousUpTo)(const Descriptor& array, int d) { return IsContiguous(array, d); }

void FORTRAN(PointerAssociate)(Descriptor& pointer, const Descriptor& target) {
  pointer.CopyFrom(target);
  pointer.attribute = Descriptor::kPointer;
}

bool FORTRAN(PointerIsAssociatedWith)(const Descriptor& pointer, const Descriptor* target) {
  if (target == nullptr || pointer.base == nullptr) return pointer.base != nullptr;
  if (pointer.base != target->base || pointer.rank != target->rank) return false;
  for (int d = 0; d < pointer.rank; ++d) {
    if (pointer.dim(d).extent != 1 && pointer.dim(d).stride != target->dim(d).stride) return false;
  }
  return Conforms(pointer, *target) && target->Count() != 0;
}

void FORTRAN(InitArrayConstructorVector)(ArrayConstructor* state, Descriptor& result,
                                         bool takes_length, const char*, int) {
  const bool grows = result.base == nullptr;
  new (state) ArrayConstructor{result, 0, 0, takes_length, grows};
  if (!grows) return;
  result.dim(0) = {1, 0, 0};
  result.Allocate();
}

void FORTRAN(PushArrayConstructorValue)(ArrayConstructor& state, const Descriptor& from) {
  if (state.takes_length && state.count == 0) state.result.element_size = from.element_size;
  for (int64_t i = 0, count = from.Count(); i < count; ++i) {
    char* element = state.Append();
    CopyElement(element, state.result.element_size, from, i);
    VisitObject(ComponentTask::kDuplicate, element, state.result.derived());
  }
}

void FORTRAN(PushArrayConstructorSimpleScalar)(ArrayConstructor& state, const char* from) {
  __builtin_memcpy(state.Append(), from, state.result.element_size);
}

}  // extern "C"
}  // namespace hetc::device_library
