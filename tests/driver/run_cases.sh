#!/usr/bin/env bash
# run_cases.sh HETC SCRIPT: runs each `test_` function of the script in a fresh copy of sources/,
# with hetc on PATH, and checks that it leaves no temporary file.

set -u
script=$PWD/$2
root=$TEST_TMPDIR/"a folder"
mkdir -p "$TEST_TMPDIR/bin"
for name in hetc hetc++ hetfort; do ln -s "$(realpath "$1")" "$TEST_TMPDIR/bin/$name"; done
PATH=$TEST_TMPDIR/bin:$PATH

fail() {
  echo "line ${BASH_LINENO[-3]}: $*" >&2
  exit 1
}

# prints PATTERN COMMAND...: it succeeds, and a line of its output matches.
prints() {
  local output
  output=$("${@:2}" 2>&1) || fail "'${*:2}' failed: $output"
  grep -qE -- "$1" <<<"$output" || fail "'${*:2}' did not print '$1': $output"
}

# is_quiet COMMAND...: it succeeds and prints nothing.
is_quiet() {
  local output
  output=$("$@" 2>&1) || fail "'$*' failed: $output"
  [[ -z $output ]] || fail "'$*' printed: $output"
}

# fails PATTERN COMMAND...: it fails, a line of its output matches, and it leaves no file.
fails() {
  local before
  before=$(ls -A)
  if message=$("${@:2}" 2>&1); then fail "'${*:2}' succeeded"; fi
  grep -qE -- "$1" <<<"$message" || fail "'${*:2}' did not print '$1': $message"
  [[ $(ls -A) == "$before" ]] || fail "'${*:2}' left files: $(ls -A)"
}

# refuses PATTERN COMMAND...: it fails like that, with just one error.
refuses() {
  fails "$@"
  [[ $(grep -c 'error:' <<<"$message") == 1 ]] || fail "'${*:2}' gave no single error: $message"
}

# needs_plugins NAME...: ends the case, as skipped, if hetc is built without one of them.
needs_plugins() {
  local name
  for name in "$@"; do
    has_plugin "$name" || { echo "skipped: hetc has no plugin '$name'" && exit 0; }
  done
}

plugins=$(hetc --list-plugins)
has_plugin() { grep -q "^  $1 " <<<"$plugins"; }

# A case needs a plugin without saying so if it, or a function that it calls, has one of its words.
declare -A words_of=(
  [amdgpu]='gfx[0-9]'
  [cuda]='\.cu\b|-x cuda'
  [emu]='\bemu\b'
  [hip]='\.hip\b|-x hip'
  [nvptx]='sm_[0-9]|cc[0-9]{2}|cuda-path|ptx|=gpu|tesla'
  [openacc]='openacc|-acc\b'
  [openmp]='-fopenmp-targets'
  [polyhedral]='-fpolyhedral|managed'
  [spirv]='spirv64'
)

needs_what_it_names() {
  local name text
  text=$(declare -f "$1")
  for name in $(compgen -A function); do
    [[ $text != *"$name"* ]] || text+=$(declare -f "$name")
  done
  for name in "${!words_of[@]}"; do
    [[ ! $text =~ ${words_of[$name]} ]] || needs_plugins "$name"
  done
}

exists() {
  local file
  for file in "$@"; do [[ -s $file ]] || fail "there is no '$file' among: $(ls -A)"; done
}

run_case() {
  set -e
  needs_what_it_names "$1"
  export TMPDIR=$root/$1/tmp
  mkdir -p "$TMPDIR"
  cp -rL "${script%/*}/sources" "$root/$1/work"
  cd "$root/$1/work"
  "$1"
  [[ -z $(ls -A "$TMPDIR") ]] || fail "temporary files are left: $(ls -AR "$TMPDIR")"
}

# shellcheck source=/dev/null
source "$script"
failures=0
for name in $(compgen -A function "test_${TESTBRIDGE_TEST_ONLY:-}"); do
  echo "== $name"
  (run_case "$name")
  # As a condition, the case would not stop at its first failing command.
  status=$?
  if ((status != 0)); then
    echo "FAILED: $name"
    failures=$((failures + 1))
  fi
done
((failures == 0))
