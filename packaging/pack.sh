#!/usr/bin/env bash
# usage: pack.sh OUTPUT CONTROL LLVM_PREFIX [SOURCE PATH]...
#
# Lays hetc out under a prefix, and packs that as OUTPUT, a .tar.gz or a .deb. The same files give
# the same bytes.

set -euo pipefail
output=$PWD/$1 control=$PWD/$2 llvm_prefix=$3
shift 3
export LC_ALL=C SOURCE_DATE_EPOCH=946684800
unset HETC_PLUGIN_PATH
umask 022
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/hetc

lay_out() {
  while (($#)); do
    mkdir -p "$(dirname "$prefix/$2")"
    if [[ $2 == bin/* && $2 != bin/hetc ]]; then
      ln -s hetc "$prefix/$2"
    else
      install --mode=644 "$1" "$prefix/$2"
    fi
    shift 2
  done
}

fill_in() {
  sed -i -e "s|@VERSION@|$version|g" -e "s|@LLVM_VERSION@|$llvm_version|g" \
    -e "s|@LLVM_PREFIX@|$llvm_prefix|g" "$@"
}

# The text of --help after its first lines, as roff.
options_as_roff() {
  bin/hetc --help | sed -E -n -e '1,3d; s/\\/\\e/g; s/-/\\-/g' -e 's/^([^ ].*):$/.SS \1/p' \
    -e 's/^  (([^ ]+, )*[^ ]+( <[^>]*>)?) +(.*)/.TP\n.B \1\n\\\&\4/p'
}

write_manual() {
  local link page=share/man/man1/hetc.1
  options_as_roff | sed -i -e '/^@OPTIONS@$/{r /dev/stdin' -e 'd}' "$page"
  gzip -9n "$page"
  for link in bin/*; do
    [[ -L $link ]] || continue
    ln -s hetc.1.gz "share/man/man1/${link##*/}.1.gz"
    ln -s hetc "share/bash-completion/completions/${link##*/}"
  done
}

pack_archive() {
  tar -C "$scratch" --sort=name --mtime="@$SOURCE_DATE_EPOCH" --owner=0 --group=0 --numeric-owner \
    --create hetc | gzip -n >"$output"
}

pack_deb() {
  local libraries
  cd "$scratch"
  mkdir -p debian root/DEBIAN
  mv hetc root/usr
  touch debian/control # dpkg-shlibdeps wants a source package around it.
  # It cannot trace LLVM's libraries through the links in LLVM's own folder, so CONTROL names those.
  libraries=$(dpkg-shlibdeps -O --warnings=0 --ignore-missing-info -xlibclang-cpp22 \
    root/usr/bin/hetc root/usr/lib/hetc/*.so)
  sed -e "s/@LIBRARIES@/${libraries#*=}/" \
    -e "s/@SIZE@/$(find root/usr -type f -printf '%s\n' | awk '{n += $1} END {print int(n / 1024)}')/" \
    "$control" >root/DEBIAN/control
  fill_in root/DEBIAN/control
  (cd root && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
  dpkg-deb --root-owner-group -Zgzip -z6 --build root "$output" >/dev/null
}

lay_out "$@"
cd "$prefix"
chmod 755 bin/hetc
strip bin/hetc
about=$(bin/hetc --version)
[[ $about =~ ^hetc\ version\ ([0-9.]+)[^0-9]+([0-9.]+) ]]
version=${BASH_REMATCH[1]} llvm_version=${BASH_REMATCH[2]}
fill_in lib/cmake/hetc/* lib/pkgconfig/* share/man/man1/hetc.1
write_manual
if [[ $output == *.deb ]]; then pack_deb; else pack_archive; fi
