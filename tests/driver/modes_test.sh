# shellcheck shell=bash
# Each phase that a command can stop at, and the options that print instead of building.

test_information() {
  prints '^hetc version [0-9]' hetc --version
  prints '^hetc version [0-9]' hetc -v
  prints '^  -acc=<devices> ' hetc --help
  prints '^  openacc ' hetc --list-plugins
  prints 'archs:.* sm_90' hetc --list-plugins
  prints 'linux-gnu$' hetc -dumpmachine
}

test_phases_and_jobs() {
  local command=(hetc -fopenacc '--offload-arch=cpu,emu,sm_90' main.c)
  prints 'device-code, .*\(openacc, sm_90\)' "${command[@]}" -ccc-print-phases
  prints 'device-link, .*\(emu\)' "${command[@]}" -ccc-print-phases
  prints '"--job=device-link".*"--offload-arch=sm_90"' "${command[@]}" -###
  [[ ! -e a.out ]]
}

test_a_printed_job_can_be_repeated() {
  hetc -fopenacc --offload-arch=emu -c fill.c -### 2>job.sh
  is_quiet sh job.sh
  prints hetc_device_link nm --undefined-only fill.o
}

test_acc_chooses_archs() {
  prints '"--offload-arch=cpu[,"]' hetc -acc -c main.c -###
  prints '"--offload-arch=cpu"' hetc -acc=multicore -c main.c -###
  prints '"--offload-arch=sm_[0-9]+' hetc -acc=gpu -c main.c -###
  prints '"--offload-arch=sm_90,cpu"' hetc -acc=gpu,multicore --offload-arch=sm_90 -c main.c -###
  prints 'sum 9900' hetc -acc=host --run main.c fill.c twice.c
}

test_preprocess() {
  echo 'version _OPENACC' | tee version.c >version.F90
  prints 'version 20[0-9]{4}' hetc -fopenacc -E version.c
  prints 'version 20[0-9]{4}' hetc -fopenacc -E version.F90
  prints 'version _OPENACC' hetc -fopenacc -fno-openacc -E version.c
  prints 'version 5' hetc -D_OPENACC=5 -E - <version.c
  [[ $(hetc -E -P fill.c twice.c) == "$(hetc -E -P fill.c && hetc -E -P twice.c)" ]]
}

test_early_phases() {
  is_quiet hetc -fopenacc -fsyntax-only main.c numbers.f90
  is_quiet hetc -fopenacc -S -emit-llvm fill.c
  prints 'call .*@hetc_launch' cat fill.ll
  is_quiet hetc -fopenacc -c -MD main.c fill.c
  prints 'openacc\.h' cat main.d
  exists main.o fill.o fill.d
}

test_time_reports() {
  prints 'Clang time report' hetc -fopenacc -ftime-report -c fill.c
  prints '"time.clang.frontend.wall"' hetc -ftime-report-json -c fill.c
  prints 'timing report' hetc -fopenacc -ftime-report -c numbers.f90
}

test_assembly_and_ir_keep_device_code() {
  is_quiet hetc -fopenacc --offload-arch=emu -S main.c fill.c
  is_quiet hetc -fopenacc --offload-arch=emu -c -emit-llvm twice.c
  is_quiet hetc -c main.s fill.s twice.bc
  prints 'launch.*emu' env HETC_TRACE=1 hetc --run main.o fill.o twice.o
}

test_save_temps() {
  is_quiet hetc -fopenacc --offload-arch=emu -save-temps main.c fill.c twice.c -o sum
  exists main.i main.bc main.s main.o sum-emu.o
  prints 'sum 9900' ./sum
  is_quiet hetc -fopenacc -save-temps numbers.f90 program.f90 twice.c text.cpp -o mixed
  prints 'value 42' ./mixed
}

test_run() {
  prints '^hello two words$' hetc --run hello.c -- 'two words'
  prints '^hello @hello.c$' hetc hello.c --run -o kept -- @hello.c
  exists kept
  [[ ! -e a.out ]]
  local status=0
  hetc --run hello.c -- a b >/dev/null || status=$?
  ((status == 7))
}

test_language_and_response_files() {
  cp hello.c 'my program.txt'
  printf '%s\r\n' '-x c "my program.txt"' '-x none twice.c' '-o "my program"' >arguments
  is_quiet hetc @arguments
  prints 'hello world' './my program'
  prints 'hello world' hetc --run -x c - <hello.c
}

test_verbose() {
  prints ' --job=compile ' hetc -v hello.c
  prints 'search starts here' hetc -v -c hello.c
  prints 'ld\.lld"' hetc -v hello.o
  prints 'ld\.bfd"' hetc -v -fuse-ld=bfd hello.o
}

test_unused_options_are_reported_once() {
  [[ $(hetc -c -Jmodules hello.c twice.c 2>&1 | grep -c 'unused.*Jmodules') == 1 ]]
  prints 'unused.*offload-arch' hetc -c --offload-arch=emu hello.c
  is_quiet hetc -c -Jmodules -Qunused-arguments hello.c
}

test_only_bazel_run_changes_the_folder() {
  is_quiet env BUILD_WORKING_DIRECTORY=/ hetc -c hello.c
  exists hello.o
}

test_no_library_comes_from_the_current_folder() {
  echo 'void _exit(int); __attribute__((constructor)) void stop(void) { _exit(9); }' >stop.c
  is_quiet gcc -shared -fPIC stop.c -o plugin.so
  local name
  for name in libcuda.so.1 libamdhip64.so.6 libOpenCL.so.1 libhetc_rt.so libLLVM.so.22.1; do
    cp plugin.so $name
  done
  unset LD_LIBRARY_PATH
  HETC_PLUGIN_PATH=: prints multicore hetc --list-devices
  HETC_PLUGIN_PATH=: prints 'sum 9900' hetc -fopenacc --run main.c fill.c twice.c
}

test_an_installed_prefix() {
  local built
  built=$(realpath "$(command -v hetc)")
  mkdir -p prefix/bin prefix/lib
  cp "$built" prefix/bin/
  cp -rL "${built%/*}/lib/hetc" prefix/lib/
  prints 'prefix/lib/hetc/libhetc_rt.a' prefix/bin/hetc -fopenacc main.c -###
  prints 'sum 9900' prefix/bin/hetc -fopenacc --run main.c fill.c twice.c
}
