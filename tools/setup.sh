# shellcheck shell=bash
# Finds or installs what tools/bazel and tools/lint need. Nothing is installed unannounced, and at a
# terminal nothing unasked, unless by root.

cache=$HOME/.cache/hetc

say() { printf '%s\n' "$@" >&2; }

die() {
  say "$@"
  exit 1
}

confirm() {
  local answer
  say "$1"
  [[ $EUID -ne 0 && -t 0 ]] || return 0
  read -r -p 'Go ahead? [Y/n] ' answer || answer=n
  [[ -z $answer || $answer == [Yy]* ]] || die 'Nothing was installed.'
}

# Each argument is PACKAGE=FILE, where the file shows that the package is there.
need_packages() {
  local row missing=() as_root=()
  for row in "$@"; do
    compgen -G "${row#*=}" >/dev/null || missing+=("${row%%=*}")
  done
  ((${#missing[@]})) || return 0

  [[ $EUID -eq 0 ]] || as_root=(sudo)
  if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-apt-get}" >/dev/null; then
    die "hetc needs these Debian packages, or their equivalents. Install them as root:" \
      "  apt-get install ${missing[*]}"
  fi
  confirm "hetc needs these Debian packages, and installs them with apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update >&2 || say 'Going on with the package lists that are here.'
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "${missing[@]}" >&2 ||
    die "apt-get could not install: ${missing[*]}"
}

# conda_forge_install FOLDER PACKAGE...: fails if there is no conda client.
conda_forge_install() {
  local folder=$1 client
  shift
  for client in micromamba mamba conda; do
    command -v "$client" >/dev/null || continue
    confirm "hetc installs $* from conda-forge into $folder, with $client."
    if ! "$client" create --yes --quiet --prefix "$folder" --channel conda-forge "$@" >&2; then
      rm -rf "$folder"
      die "$client could not install: $*"
    fi
    return 0
  done
  return 1
}

read -r bazel_version <"$(dirname "${BASH_SOURCE[0]}")/../.bazelversion"
# shellcheck disable=SC2034  # For the scripts that source this one.
bazel_prefix=$cache/bazel-$bazel_version

rocm_version=6.4.3
# shellcheck disable=SC2034  # As above. third_party/rocm.bzl looks there too.
rocm_prefix=$cache/rocm-device-libs-$rocm_version

pocl_version=7.1
# shellcheck disable=SC2034  # As above. third_party/khronos.bzl looks there too.
pocl_prefix=$cache/pocl-$pocl_version
