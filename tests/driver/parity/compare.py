"""compare.py HETC TABLE: runs each line of the table with hetc and Clang, in copies of sources/.

A line is a shell command in which `cc` is the compiler, then `=>` and some of the facts that
read_back.py must find, with `;` between. Both compilers must leave files of the same names, with
the same facts. `cc` adds the options that the table's line `cc = ...` gives.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import read_back


def jobs(messages: str) -> set[str]:
    """Describes the compiles and the link that -### prints."""
    facts = set()
    for words in (shlex.split(line) for line in messages.splitlines() if line.startswith(' "')):
        if "-cc1" in words:
            value = dict(zip(words, words[1:]))
            modes = [mode for mode in ("--hipstdpar", "-fopenmp-is-target-device") if mode in words]
            facts.add(" ".join(["job", value["-triple"], value.get("-target-cpu", ""), *modes]))
    return facts


def outcome(compiler: list[str], command: str, sources: Path) -> tuple[set[str], str]:
    """Returns the facts of what the command leaves, and its messages."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(sources, Path(name, "work")))
        script = f'cc() {{ {shlex.join(compiler)} "$@"; }}; {command}'
        env = {**os.environ, "PATH": f"{read_back.LLVM}:{os.environ['PATH']}"}
        result = subprocess.run(["bash", "-ec", script], cwd=folder, capture_output=True, env=env)
        messages = result.stderr.decode()
        facts = {"success" if result.returncode == 0 else "failure"} | jobs(messages)
        facts |= {f"stdout: {fact}" for fact in read_back.describe(result.stdout)}
        for file in folder.iterdir():
            if file.is_file() and not (sources / file.name).exists():
                found = read_back.describe(file.read_bytes()) or ["other"]
                facts |= {f"{file.name}: {fact}" for fact in found}
        return facts, messages


def check(hetc: str, options: list[str], line: str, sources: Path) -> bool:
    command, wanted = re.split(r"\s+=>\s+", line)
    ours, our_messages = outcome([hetc, *options], command, sources)
    theirs, their_messages = outcome([str(read_back.LLVM / "clang"), *options], command, sources)
    lacking = [fact for fact in wanted.split("; ") if not any(fact in found for found in ours)]
    is_right = ours == theirs and not lacking
    print("ok    " if is_right else "WRONG ", command, flush=True)
    if not is_right:
        print(f"  lacking: {lacking}\n  hetc alone: {sorted(ours - theirs)}")
        print(f"  Clang alone: {sorted(theirs - ours)}\n{our_messages}--\n{their_messages}")
    return is_right


def main() -> int:
    hetc, table = os.path.realpath(sys.argv[1]), Path(sys.argv[2])
    options: list[str] = []
    results = []
    for line in table.read_text().replace("\\\n", "").splitlines():
        if line.startswith("cc ="):
            options = shlex.split(os.path.expandvars(line.removeprefix("cc =")))
        elif line and not line.startswith("#"):
            results.append(check(hetc, options, line, table.parent / "sources"))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
