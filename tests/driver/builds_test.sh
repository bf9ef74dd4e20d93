# shellcheck shell=bash
# Existing builds, with hetc under its three names.

test_the_names() {
  local folder
  folder=$(dirname "$(realpath "$(command -v hetc)")")
  prints '^hetc version' "$folder/hetc++" --version
  prints '^hetc version' "$folder/hetfort" --version

  echo 'int main() { return sizeof(struct S*) > 0 && sizeof('"'a'"') == 1 ? 0 : 3; }' >which.c
  is_quiet hetc++ --run which.c
  is_quiet hetc++ --run - <which.c
  fails '' hetc++ --run -x c which.c
  fails '' hetfort --run which.c
  prints '^ *42$' hetfort --run -ffree-form - <<<'print *, 42; end'
}

test_make() {
  needs_plugins openacc
  mkdir modules
  make -j2 CC=hetc CXX=hetc++ FC=hetfort >log 2>&1 || fail "$(cat log)"
  prints 'value 42' ./mixed
  exists modules/numbers.mod twice.d
  if grep warning log; then return 1; fi
}

test_cmake() {
  prints 'Found OpenACC_Fortran: -fopenacc' cmake -B build -DCMAKE_BUILD_TYPE=Release \
    --toolchain "$(hetc --print-cmake-toolchain)" -DCMAKE_C_FLAGS=--default-offload-arch=emu \
    -DCMAKE_Fortran_FLAGS=--default-offload-arch=emu
  prints 'hetfort .*-O3 .*-fPIC .*numbers.f90' cmake --build build --verbose
  HETC_TRACE=1 prints 'launch.*emu.*fill.c' build/sum
  prints 'sum 9900' build/sum
  prints 'value 42' build/mixed
}

test_a_library_as_libtool_links_it() {
  needs_plugins openacc
  is_quiet hetc -fopenacc -fPIC -c fill.c twice.c
  is_quiet hetc++ -shared -nostdlib fill.o twice.o -lstdc++ -lm -lc -Wl,-z,defs -o libfill.so
}

# libtool and autoconf split this line at spaces.
test_a_verbose_link_shows_its_libraries_plainly() {
  is_quiet hetc -c hello.c
  prints ' -L/usr/lib .* -lstdc\+\+ ' hetc++ -v hello.o
  [[ $(hetc++ -fopenacc --offload-arch=emu -shared -v hello.o 2>&1 | grep -c ' -L') == 1 ]]
  prints ' "[^"]*/device-emu.o" .* -lstdc' hetc++ -fopenacc --offload-arch=emu -shared -v hello.o
}
