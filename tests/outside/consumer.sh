# shellcheck shell=bash
# Sets up a workspace as docs/bazel.md says.

set -euo pipefail

# Writes the file that the page shows under the comment `# FILE`.
copy_from_page() {
  sed -n "/^# $1\$/,/^\`\`\`/p" "$HETC/docs/bazel.md" |
    sed -e '$d' -e "s|/path/to/hetc|$HETC|" -e "s/COMMIT/$(git -C "$HETC" rev-parse HEAD)/" >"$1"
}

copy_packages() {
  (cd "$HETC" && cp -r --parents examples/bazel tests/bazel "$OLDPWD")
}
