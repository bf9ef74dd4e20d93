# shellcheck shell=bash disable=SC2154  # `script` is run_cases.sh's.
# Runs programs on the mocks of the vendors' libraries, which say what they load and launch.

tests=${script%/*/*}
export MOCK_CUDA_LOG=1 MOCK_HIP_LOG=1
# With it, and code for emu, the mocks run kernels.
# shellcheck disable=SC2034
runnable=-Wl,--undefined=hetc_emu_launch

# on_radeon TARGET_IDS [NAME=VALUE...] COMMAND...
on_radeon() { env LD_LIBRARY_PATH="$tests/mock_hip" MOCK_HIP_GPUS="$1" "${@:2}"; }

# on_nvidia CHIPS [NAME=VALUE...] COMMAND...
on_nvidia() { env LD_LIBRARY_PATH="$tests/mock_cuda" MOCK_CUDA_CHIPS="$1" "${@:2}"; }

# The loader stops at a file of the right name that is no library, whatever the machine has.
on_bare_machine() {
  mkdir -p ../bare
  touch ../bare/{libcuda.so.1,libOpenCL.so.1,libamdhip64.so.{5,6,7}}
  env LD_LIBRARY_PATH=../bare ROCM_PATH=../bare "$@"
}

# lacks PATTERN FILE
lacks() { ! grep -qE -- "$1" "$2" || fail "'$2' has: $(grep -E -- "$1" "$2" | head -3)"; }
