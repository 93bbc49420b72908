"""What users stored with a release: `record BUILD FOLDER` makes it, and `check BUILD FOLDER` opens it."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

# A state is saved after the head, which is more than a block and leaves some bytes waiting.
HEAD, TAIL = bytes(range(135)), b"and the rest"


class Build:
    def __init__(self, folder: Path) -> None:
        self.command = folder / "hashjit"
        self.library = ctypes.CDLL(str(folder / "libhashjit.so"))
        for name in ("hashjit_last_error", "hashjit_spec"):
            getattr(self.library, name).restype = ctypes.c_char_p
        self.library.hashjit_digest_size.restype = c_size_t

    def run(self, *arguments: str, stdin: str = "") -> str:
        command = [str(self.command), *arguments]
        result = subprocess.run(command, check=False, input=stdin, capture_output=True, text=True)
        assert result.returncode == 0, f"hashjit {' '.join(arguments)}: {result.stdout}{result.stderr}"
        return result.stdout

    def call(self, name: str, *arguments: object) -> None:
        status = getattr(self.library, f"hashjit_{name}")(*arguments)
        assert status == 0, f"hashjit_{name}: {self.library.hashjit_last_error().decode()}"

    def new(self, name: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        return handle

    def compile(self, spec: str) -> c_void_p:
        path, comma, keys = spec.partition(",")
        text = Path(path).read_text() + comma + keys if path.startswith("specs/") else spec
        return self.new("compile", text.encode(), None)

    def finish(self, function: c_void_p, saved: str) -> str:
        """The digest of the saved stream and then the tail."""
        state = bytes.fromhex(saved)
        stream = self.new("stream_import", function, state, c_size_t(len(state)))
        self.call("stream_update", stream, TAIL, c_size_t(len(TAIL)))
        digest = ctypes.create_string_buffer(self.library.hashjit_digest_size(function))
        self.call("stream_digest", stream, digest)
        return digest.raw.hex()

    def store(self, spec: str) -> dict[str, str]:
        function = self.compile(spec)
        stream = self.new("stream_new", function)
        head = HEAD * 40 if "blake3" in spec else HEAD  # A tree's state then holds subtrees.
        self.call("stream_update", stream, head, c_size_t(len(head)))
        buffer, size = ctypes.create_string_buffer(1024), c_size_t(1024)
        self.call("stream_export", stream, buffer, byref(size))
        saved = buffer.raw[: size.value].hex()
        digest = self.finish(function, saved)
        return {
            "canonical": self.library.hashjit_spec(function).decode(),
            "saved": saved,
            "digest": digest,
            "proof": self.run("vdf", "prove", "-a", spec, "--start", digest, "-n", "25", "--segments", "2"),
            "checksum": self.run("sum", "-a", spec, "--tag", "functions.txt"),
        }


def keyed_lines(build: Build) -> dict[str, str]:
    """A bound hash gives out no state and no proof, so only its checksum lines can be stored."""
    commands = Path("keyed.txt").read_text().splitlines() if Path("keyed.txt").exists() else []
    return {words: build.run("sum", *words.split(), "--tag", "functions.txt") for words in commands}


def record(build: Build) -> None:
    specs = Path("functions.txt").read_text().split() + sorted(map(str, Path("specs").iterdir()))
    Path("stored.json").write_text(json.dumps({spec: build.store(spec) for spec in specs}, indent=1) + "\n")
    Path("keyed.json").write_text(json.dumps(keyed_lines(build), indent=1) + "\n")


def check_function(build: Build, spec: str, stored: dict[str, str]) -> None:
    canonical, proof = stored["canonical"], stored["proof"]
    # A program's canonical text only names it.
    function = build.compile(spec if canonical.startswith("program:") else canonical)
    assert build.library.hashjit_spec(function).decode() == canonical, "its canonical text is no longer one"
    assert build.finish(function, stored["saved"]) == stored["digest"], "its saved state leads elsewhere"
    build.call("verify", function, proof.encode(), c_size_t(len(proof)), None, None)
    build.run("vdf", "verify", "-a", spec, "-", stdin=proof)
    build.run("sum", "-a", spec, "--check", "--strict", stdin=stored["checksum"])
    for key, value in build.store(spec).items():
        assert value == stored[key], f"{key} was {stored[key]!r}, and is {value!r}"


def check(build: Build) -> None:
    functions = json.loads(Path("stored.json").read_text())
    assert functions, "nothing is recorded"
    failures = []
    for spec, stored in functions.items():
        try:
            check_function(build, spec, stored)
        except AssertionError as cause:
            failures.append(f"{spec}: {cause}")
    for words, line in keyed_lines(build).items():
        stored_line = json.loads(Path("keyed.json").read_text())[words]
        build.run("sum", *words.split(), "--check", "--strict", stdin=stored_line)
        if line != stored_line:
            failures.append(f"{words}: the line was {stored_line!r}, and is {line!r}")
    if failures:
        sys.exit("\n".join(failures))
    print(f"what was stored for {len(functions)} specs opens unchanged")


if __name__ == "__main__":
    task, built, release = sys.argv[1:]
    subject = Build(Path(built).resolve())
    os.chdir(release)
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_CACHE_HOME"] = home  # The user's tuned plans stay out of the check.
        {"record": record, "check": check}[task](subject)
