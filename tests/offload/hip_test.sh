# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's, and `bare` is reading.sh's.

# shellcheck source=tests/offload/reading.sh
source "${script%/*}/reading.sh"

hip=(-x hip "--offload-arch=gfx90a,gfx1100")
linked="hipv4:gfx1100 hipv4:gfx90a host"
relocatable="hip:gfx1100 hip:gfx90a host"
side="hip-amdgcn-amd-amdhsa"

fat_binary_in() { section .hip_fatbin "$1" && bundle_of o section; }

# kernels_in FILE ARCH
kernels_in() {
  section .hip_fatbin "$1"
  clang-offload-bundler -unbundle -type=o -input=section -targets="hipv4-amdgcn-amd-amdhsa--$2" -output=image
  llvm-nm --dynamic --format=just-symbols image | grep '\.kd$' || true
}

test_a_whole_program() {
  is_quiet hetc -O2 "${hip[@]}" whole.cu -o whole
  same "$(fat_binary_in whole)" "$linked"
  prints roots kernels_in whole gfx1100
  prints '^(7|no device)$' ./whole
}

test_device_calls_across_files_and_an_archive() {
  is_quiet hetc -O2 -fgpu-rdc "${hip[@]}" -c caller.cu
  is_quiet hetc -O2 -fgpu-rdc "${hip[@]}" "${bare[@]}" -c callee.cu unwanted.cu member.cu
  same "$(bundle_of o caller.o)" "$relocatable"
  ar rcs libparts.a unwanted.o member.o
  is_quiet hetc caller.o callee.o -L. -lparts -o program
  same "$(fat_binary_in program)" "$linked"
  prints combine kernels_in program gfx90a
  prints '^(42|no device)$' ./program
  fails "undefined .*shifted" hetc caller.o callee.o

  is_quiet hetc -r caller.o callee.o -o both.o
  is_quiet hetc --device-link both.o libparts.a -o device.o
  is_quiet g++ both.o device.o -lamdhip64 -o program
  same "$(fat_binary_in program)" "$linked"

  is_quiet hetc --hip-link --offload-device-only caller.o callee.o libparts.a -o device.hipfb
  same "$(bundle_of o device.hipfb)" "$linked"
  is_quiet hetc --hip-link -emit-llvm caller.o callee.o libparts.a
  prints ' T shifted' llvm-nm -C caller-$side-gfx90a.bc
}

test_emu_takes_the_member_that_only_device_code_needs() {
  needs_plugins emu
  hetc -fgpu-rdc -x hip --offload-arch=emu -c caller.cu
  hetc -fgpu-rdc -x hip --offload-arch=emu "${bare[@]}" -c callee.cu unwanted.cu member.cu
  ar rcs libparts.a unwanted.o member.o
  prints '^42$' hetc --run caller.o callee.o libparts.a
  refuses "both 'emu' and 'gfx90a'" hetc -x hip --offload-arch=emu,gfx90a -c callee.cu
}

test_files_of_one_name() {
  mkdir a b
  echo 'int main() {}' >main.c
  for folder in a b; do
    cp small.cu device_only.h bare.h $folder
    (cd $folder && hetc -fgpu-rdc "${hip[@]}" "${bare[@]}" -c small.cu)
  done
  is_quiet hetc main.c a/small.o b/small.o
  same "$(kernels_in a.out gfx90a | wc -l)" 2
  is_quiet hetc -shared -fPIC -fgpu-rdc "${hip[@]}" "${bare[@]}" a/small.cu b/small.cu
  same "$(kernels_in a.out gfx90a | wc -l)" 2
}

test_clangs_objects_and_host_lto() {
  echo 'int on_host(void); int main() { return on_host(); }' >main.c
  echo '__global__ void taken() {} extern "C" int on_host() { return 0; }' >taken.cu
  clang -fgpu-rdc "${hip[@]}" "${bare[@]}" -c taken.cu unwanted.cu
  ar rcs libparts.a unwanted.o taken.o
  is_quiet hetc -fgpu-rdc "${hip[@]}" "${bare[@]}" -flto -c small.cu
  for linker in lld bfd; do
    is_quiet hetc -fuse-ld=$linker main.c libparts.a
    same "$(kernels_in a.out gfx1100 | wc -l)" 1
  done
  is_quiet hetc -flto main.c small.o libparts.a
  same "$(kernels_in a.out gfx1100 | wc -l)" 2
  is_quiet ./a.out
}

test_general_code_serves_a_target_id() {
  hetc -fgpu-rdc -fPIC -x hip "${bare[@]}" --offload-arch=gfx90a -c callee.cu
  hetc -fgpu-rdc -fPIC -x hip "${bare[@]}" --offload-arch=gfx90a:xnack+ -c small.cu
  is_quiet hetc -shared callee.o small.o
  same "$(fat_binary_in a.out)" "hipv4:gfx90a:xnack+ host"
  prints store kernels_in a.out gfx90a:xnack+
  prints 'gfx90a.*xnack\+' llvm-readelf -h image
}

test_results_are_bundled() {
  local small=("${hip[@]}" "${bare[@]}" small.cu)
  hetc "${small[@]}" -S && same "$(bundle_of s small.s)" "$relocatable"
  hetc "${small[@]}" -c -emit-llvm && same "$(bundle_of bc small.bc)" "$relocatable"
  hetc "${small[@]}" -E -o small.hipi && same "$(bundle_of hipi small.hipi)" "$relocatable"
  hetc "${small[@]}" --offload-device-only -c && same "$(bundle_of o small.cu-$side.hipfb)" "$linked"
  hetc "${small[@]}" --offload-device-only -c --offload-compress -o packed
  same "$(head -c4 packed) $(bundle_of o packed)" "CCOB $linked"
  hetc "${small[@]}" --offload-device-only -c --no-gpu-bundle-output
  prints 'DYN' llvm-readelf -h small-$side-gfx90a.out
  hetc "${small[@]}" --offload-device-only -c -fgpu-rdc
  is_quiet hetc --hip-link -emit-llvm small-$side-gfx90a.bc -o joined.bc
  prints store llvm-nm joined.bc
  is_quiet hetc --hip-link -emit-llvm --offload-arch=gfx90a small.bc -o joined.bc
  prints store llvm-nm joined.bc
}

test_fortran_gets_the_device_libraries() {
  needs_plugins openmp
  prints '"-fc1".*ocml.bc' hetc -### -fopenmp --offload-arch=gfx90a -c target.f90
}

test_one_dependency_file() {
  mkdir "a b"
  mv device_only.h "a b"
  local small=("${hip[@]}" "${bare[@]}" -I "a b" small.cu)
  is_quiet hetc "${small[@]}" -c -MMD -MP -o other.o
  same "$(tr -d '\n' <other.d | sed 's/ \\  / /g; s|\./||g')" \
    'other.o: small.cu bare.h a\ b/device_only.hbare.h:a\ b/device_only.h:'
  same "$(hetc "${small[@]}" -MM | grep -c 'device_only.h')" 1
  is_quiet hetc "${small[@]}" -c --offload-device-only -MD
  prints device_only.h cat small.d
}

test_errors_of_device_code_leave_nothing() {
  printf '#ifdef __HIP_DEVICE_COMPILE__\n#error no good\n#endif\n' >bad.hip
  fails "no good" hetc -nogpuinc -fsyntax-only bad.hip
  fails "no good" hetc -nogpuinc -fgpu-rdc -MD -c bad.hip
}
