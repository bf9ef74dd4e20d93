"""Says what a compiler's output holds: its kind, and the kinds and archs of the device code in it.

It reads the containers itself, so that the same eyes judge hetc's files and Clang's.
"""

import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

LLVM = Path("/usr/lib/llvm-22/bin")

BITCODE = b"BC\xc0\xde"
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_BUNDLE = b"CCOB"
FAT_BINARY = b"\x50\xed\x55\xba"
OFFLOAD_BINARY = b"\x10\xff\x10\xad"
CUDA_MACHINE = 190
AMD_MACHINE = 224
ELF_TYPES = {1: "object", 2: "image", 3: "image"}


def _tool(name: str, data: bytes, *arguments: str) -> str:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        words = [str(LLVM / name), *(word.format(file.name) for word in arguments)]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def _tails(data: bytes, magic: bytes) -> Iterator[bytes]:
    return (data[found.start():] for found in re.finditer(re.escape(magic), data))


def _text_at(data: bytes, offset: int) -> str:
    return data[offset:data.index(b"\0", offset)].decode()


def _fat_binary(data: bytes) -> Iterator[str]:
    version, offset, size = struct.unpack_from("<HHQ", data, 4)
    end = offset + size if version == 1 else 0
    while offset < end:
        kind, _, header, payload = struct.unpack_from("<HHIQ", data, offset)
        (arch,) = struct.unpack_from("<I", data, offset + 28)
        yield f"fat binary: {'ptx' if kind == 1 else 'cubin'} sm_{arch}"
        offset += header + payload


def _bundle(data: bytes) -> Iterator[str]:
    if data[len(BUNDLE):].startswith((b"hip", b"host")):
        yield f"bundled section: {_text_at(data, len(BUNDLE))}"
        return
    (count,) = struct.unpack_from("<Q", data, len(BUNDLE))
    at = len(BUNDLE) + 8
    for _ in range(count):
        offset, size, length = struct.unpack_from("<QQQ", data, at)
        name = data[at + 24:at + 24 + length].decode()
        at += 24 + length
        if not name.startswith("host"):
            yield f"bundle: {name}: {', '.join(describe(data[offset:offset + size]))}"


def _compressed_bundle(data: bytes) -> Iterator[str]:
    (size,) = struct.unpack_from("<Q", data, 8)
    names = _tool("clang-offload-bundler", data[:size], "--list", "--type=o", "--input={}")
    return (f"compressed bundle: {name}" for name in names.split() if not name.startswith("host"))


def _offload_binary(data: bytes) -> Iterator[str]:
    (entry,) = struct.unpack_from("<Q", data, 16)
    table, count = struct.unpack_from("<QQ", data, entry + 8)
    pairs = (struct.unpack_from("<QQ", data, table + 16 * i) for i in range(count))
    strings = {_text_at(data, key): _text_at(data, value) for key, value in pairs}
    if "triple" in strings:  # hetc's note of a file's kinds and archs has none.
        yield f"offload binary: {strings['triple']} {strings.get('arch', '')}".strip()


def _embedded(data: bytes) -> set[str]:
    readers = {
        FAT_BINARY: _fat_binary,
        BUNDLE: _bundle,
        COMPRESSED_BUNDLE: _compressed_bundle,
        OFFLOAD_BINARY: _offload_binary,
    }
    found = (read(tail) for magic, read in readers.items() for tail in _tails(data, magic))
    return {fact for facts in found for fact in facts}


def _elf(data: bytes) -> set[str]:
    kind, machine = struct.unpack_from("<HH", data, 16)
    if machine not in (CUDA_MACHINE, AMD_MACHINE):
        return {f"host {ELF_TYPES[kind]}"} | _embedded(data)
    (flags,) = struct.unpack_from("<I", data, 48)
    if machine == CUDA_MACHINE:
        # The ABI of CUDA 13 moved the arch by one byte.
        return {f"cubin {ELF_TYPES[kind]} sm_{(flags >> 8 if data[8] >= 8 else flags) & 0xFF}"}
    target = re.search(rb"amdhsa--(gfx[\w:+-]+)", data)
    return {f"code object {ELF_TYPES[kind]} {target[1].decode() if target else flags}"}


def _text(text: str) -> set[str]:
    facts = {f"ptx {arch}" for arch in re.findall(r"^\.target (\w+)", text, re.M)}
    facts |= {f"amd assembly {a}" for a in re.findall(r'\.amdgcn_target ".*--(.*)"', text)}
    facts |= {f"ir {triple}" for triple in re.findall(r'^target triple = "(.*)"', text, re.M)}
    facts |= {f"for {arch}" for arch in re.findall(r'"target-cpu"="((?:sm_|gfx)\w+)"', text)}
    facts |= {f"part {part}" for part in re.findall(r"BUNDLE____START__ (\S+)", text)}
    facts |= {f"preprocessed for {side}" for side in re.findall(r"^int side_(\w+)", text, re.M)}
    if re.search(r'^\t\.section\t"\.note\.GNU-stack"', text, re.M) and "amdgcn_target" not in text:
        facts.add("host assembly")
    if rule := re.match(r"([\w.-]+): ", text):
        facts |= {f"{rule[1]} needs {name}" for name in re.findall(r"(?<= )[\w.]+\.h\b", text)}
    if re.search(r"\.nv_fatbin|\.hip_fatbin|\.llvm\.offloading", text):
        facts.add("device code inside")
    return facts


def describe(data: bytes) -> list[str]:
    """Returns facts such as "host object" and "fat binary: cubin sm_80"."""
    if data.startswith(b"\x7fELF"):
        return sorted(_elf(data))
    if data.startswith(BITCODE):
        return sorted({"bitcode"} | _text(_tool("llvm-dis", data, "{}", "-o", "-")))
    if data.startswith((BUNDLE, COMPRESSED_BUNDLE, FAT_BINARY, OFFLOAD_BINARY, b"!<arch>")):
        return sorted(_embedded(data))
    return sorted(_text(data.decode(errors="replace")))
