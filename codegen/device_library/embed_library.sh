#!/usr/bin/env bash
# Compiles the library's sources to one bitcode module, and writes that as a C++ string.
# Usage: embed_library.sh CLANG INCLUDE_ROOT NAMESPACE OUTPUT SOURCE...
set -euo pipefail
clang=$1 root=$2 namespace=$3 output=$4
shift 4

# Without builtins and jump tables, the optimiser brings in no calls or tables of its own.
flags=(--target=x86_64-pc-linux-gnu -std=c++20 -O2 -fPIC -Wall -Wextra -Werror
  -Wno-unused-parameter -Wno-missing-field-initializers -Wno-return-type-c-linkage -U_FORTIFY_SOURCE
  -fno-builtin -fno-jump-tables -fno-math-errno -ffp-contract=off -fno-strict-aliasing
  -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
  -fno-exceptions -fno-rtti -fno-stack-protector -fno-asynchronous-unwind-tables)

{
  echo '#include <cstddef>'
  echo "namespace $namespace {"
  echo 'alignas(8) static const char kBytes[] ='
  printf '#include "%s"\n' "$@" |
    "$clang" "${flags[@]}" -iquote "$root" -x c++ -c -emit-llvm -o - - |
    od -An -v -tx1 -w64 | sed 's/ /\\x/g; s/.*/"&"/'
  echo ';'
  echo 'extern const char* const kLibraryBitcode = kBytes;'
  echo 'extern const size_t kLibraryBitcodeSize = sizeof kBytes - 1;'
  echo '}'
} >"$output"
