# shellcheck shell=bash
# The unpacked archive, moved to a path with a space, and the unpacked Debian package.

archive=$PWD/hetc.tar.gz deb=$PWD/hetc.deb
prefix="$TEST_TMPDIR/my prefix" system=$TEST_TMPDIR/system
tar -C "$TEST_TMPDIR" -xf "$archive" && mv "$TEST_TMPDIR/hetc" "$prefix"
dpkg-deb --extract "$deb" "$system"
PATH=$prefix/bin:$PATH
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

runs_the_examples() {
  local row
  for row in hetc:jacobi.c hetc++:nbody.cpp hetfort:spmv.f90; do
    is_quiet "$1/bin/${row%:*}" -fopenacc -O2 --offload-arch=cpu,emu "$1/share/doc/hetc/examples/${row#*:}"
    prints 'launch.*multicore' env HETC_TRACE=1 ./a.out
    prints 'launch.*emu' env HETC_TRACE=1 ACC_DEVICE_TYPE=emu ./a.out
  done
}

test_the_archive_runs_the_examples() { runs_the_examples "$prefix"; }

test_the_deb_runs_the_examples() { runs_the_examples "$system/usr"; }

test_both_hold_all_that_the_compiler_runs_with() {
  diff --recursive --no-dereference "$prefix" "$system/usr"
  diff --recursive "${archive%/*}/lib/hetc" "$prefix/lib/hetc"
}

test_nothing_leads_back_to_the_build() {
  [[ -z $(find "$prefix" -type l \( -lname '*/*' -o -xtype l \)) ]]
  if grep -rl /execroot/ "$prefix"; then fail "these name Bazel's output"; fi
  prints 'my prefix/lib/hetc/libhetc_rt.a' hetc -### -fopenacc devices.c
}

test_neither_records_the_builder() {
  [[ $(tar -tf "$archive" | cut -d/ -f1 | uniq) == hetc ]]
  [[ $(dpkg-deb --fsys-tarfile "$deb" | cat - <(gzip -dc "$archive") |
    tar --ignore-zeros --numeric-owner --utc -tv | awk '{print $2, $4}' | uniq) == '0/0 2000-01-01' ]]
}

test_the_deb_names_what_it_needs() {
  local package
  for package in libllvm22 libclang-cpp22 libc6 clang-22 flang-22 lld-22; do
    prints "(^|, )$package( |,|$)" dpkg-deb --field "$deb" Depends
  done
  prints "^hetc version $(dpkg-deb --field "$deb" Version) " hetc --version
}

test_the_fortran_module() { prints '^ *1$' hetfort -fopenacc --run devices.f90; }

test_pkg_config() {
  eval "is_quiet gcc devices.c $(pkg-config --cflags --libs hetc)"
  prints '^1$' ./a.out
  eval "is_quiet hetc++ -shared -fPIC plugin.cc -o probe.so $(pkg-config --cflags hetc-plugin)"
  prints probe hetc --load-plugin=./probe.so --list-plugins
}

test_cmake() {
  prints 'files have been written' cmake -S . -B build "-DCMAKE_PREFIX_PATH=$prefix"
  prints 'Built target devices' cmake --build build
  prints '^1$' build/devices
  exists "$(<build/toolchain_file)"
  prints probe hetc --load-plugin=build/libprobe.so --list-plugins
}

test_the_manual_has_the_options() {
  prints '^\.B \\-\\-offload\\-arch=<archs>$' gzip -dc "$prefix/share/man/man1/hetfort.1.gz"
}

completions() {
  COMP_LINE="hetc $1" COMP_POINT=$((${#1} + 5)) _hetc hetc
  echo "${COMPREPLY[*]}"
}

test_completion() {
  # shellcheck source=/dev/null
  source "$prefix/share/bash-completion/completions/hetc++"
  prints '^-fpolyhedral-tile-sizes=$' completions -fpolyhedral-ti
  prints '^-fno-rtti-data$' completions -fno-rtti-
  prints '^cpu,emu cpu,emu:wave64$' completions --offload-arch=cpu,e
  prints '^$' completions jacobi
}
