// What the options of NVIDIA's HPC compilers, nvcc and GCC mean here. To take one more, add a row;
// docs/driver.md has the same table for users.

#ifndef HETC_DRIVER_SPELLING_TABLE_H_
#define HETC_DRIVER_SPELLING_TABLE_H_

#include <cstdint>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace hetc::driver {

// It holds if a word of the translated command matches `on`, and none after it matches `off`.
struct Condition {
  llvm::StringRef on;
  llvm::StringRef off;
};

struct Spelling {
  enum class Outcome : uint8_t {
    kMeans,     // It stands for the words of `text`. With none, hetc does as it asks anyway.
    kEach,      // The same, for each item of the value, which is a list.
    kKept,      // It stays as it was typed.
    kNoEffect,  // It cannot change what a program means. A warning says so.
    kRefused,   // An error, with `text` as the reason.
  };

  // Alternatives have `|` between them. `*` is the value. A space is `=`, or the next word.
  llvm::StringRef pattern;
  Outcome outcome = Outcome::kMeans;
  // `*` is the value. A word that starts with `>` is looked up in turn, and one that starts with
  // `<` goes to the front of the command, where the user's own options override it. One that starts
  // with `.` is the suffix of the output, where there is no -o.
  llvm::StringRef text;
  Condition condition;
};

// In both, the first row that matches counts. A pattern that does not start with a dash is a step
// between other rows.

// For all languages, before a command is parsed.
llvm::ArrayRef<Spelling> ForeignSpellings();
// For the Fortran sources alone: options that Clang knows and gfortran takes, and Flang does not.
llvm::ArrayRef<Spelling> FortranSpellings();

}  // namespace hetc::driver

#endif  // HETC_DRIVER_SPELLING_TABLE_H_
