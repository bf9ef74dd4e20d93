# shellcheck shell=bash
# Reads device code back from the files that hetc writes.

PATH=$(dirname "$(realpath "$CLANG")"):$PATH

# Sources that need no vendor's headers or libraries compile in a fraction of the time.
# shellcheck disable=SC2034  # For the scripts that source this one.
bare=(-nogpuinc -nogpulib -include bare.h)

same() { [[ $1 == "$2" ]] || fail "got '$1', not '$2'"; }

words() { LC_ALL=C sort | xargs; }

# section NAME FILE: writes it to the file `section`.
section() { llvm-objcopy --dump-section "$1=section" "$2" /dev/null; }

# bundle_of TYPE FILE
bundle_of() { clang-offload-bundler -list -type="$1" -input="$2" | sed 's/-.*--/:/; s/^host.*/host/' | words; }

# The kind and arch of each offload binary in an object.
images_of() { llvm-objdump --offloading "$1" | awk '/^kind/ { k = $NF } /^arch/ { print k ":" $2 }' | words; }

# The kind and arch of each entry of a CUDA fat binary.
fat_binary_of() {
  python3 - "$1" <<'END' | words
import struct, sys
data = open(sys.argv[1], "rb").read()
at, size = struct.unpack_from("<HQ", data, 6)
end = at + size
while at < end:
    kind, header, payload = struct.unpack_from("<HxxIQ", data, at)
    print(f"{['', 'ptx', 'elf'][kind]}:sm_{struct.unpack_from('<I', data, at + 28)[0]}")
    at += header + payload
END
}

# The archs of a command's actions, each after its kind.
planned() { hetc -ccc-print-phases "$@" 2>&1 | sed -n 's/.*(\(.*\), \(.*\))$/\1:\2/p' | LC_ALL=C sort -u | xargs; }
