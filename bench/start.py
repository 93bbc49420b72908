#!/usr/bin/env python3
"""Times what a new process pays: `hashjit sum` beside coreutils and b3sum, and a first digest beside libgcrypt.

usage: bench/start.py BUILD [SIZE...]

Each figure is the least CPU time of several runs, in milliseconds. A rival that isn't installed is left out.
"""

import ctypes
import ctypes.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS = {
    "md5": "md5sum",
    "sha1": "sha1sum",
    "sha256": "sha256sum",
    "sha512": "sha512sum",
    "blake2b": "b2sum",
    "blake3": "b3sum",
}
GCRYPT_NAMES = {
    "md5": "MD5",
    "sha1": "SHA1",
    "sha256": "SHA256",
    "sha512": "SHA512",
    "ripemd160": "RIPEMD160",
    "sha3-256": "SHA3-256",
    "blake2b": "BLAKE2B_512",
    "blake2s": "BLAKE2S_256",
    "sm3": "SM3",
    "blake3": "",
    "ascon-hash256": "",
}
SIZES = [100, 100_000, 1 << 20, 4 << 20, 16 << 20, 64 << 20]
MESSAGE = b"abc"


def run(command: list[str]) -> tuple[float, bytes]:
    """The command's CPU time, and the first word that it prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return 1000 * (usage.ru_utime + usage.ru_stime), printed.split()[0]


def time_sums(build: Path, sizes: list[int]) -> None:
    print(f"{'sum of one file':16}{'bytes':>10}{'hashjit':>9}{'rival':>9}{'ratio':>7}")
    for size in sizes:
        with tempfile.NamedTemporaryFile() as file:
            file.write(os.urandom(size))
            file.flush()
            for spec, program in PROGRAMS.items():
                if (rival := shutil.which(program)) is None:
                    continue
                commands = [[str(build / "hashjit"), "sum", "-a", spec, file.name], [rival, file.name]]
                turns = [[run(command) for command in commands] for _ in range(15 if size < 2 << 20 else 3)]
                if len({digest for turn in turns for _, digest in turn}) != 1:
                    sys.exit(f"hashjit and {program} disagree")
                ours, theirs = (min(side)[0] for side in zip(*turns, strict=True))
                print(f"{spec:16}{size:10}{ours:9.2f}{theirs:9.2f}{ours / theirs:7.2f}")


def first_digest(path: str, name: str) -> None:
    """Prints the time and the result of this process's first digest, once the library is loaded."""
    library, out = ctypes.CDLL(path), ctypes.create_string_buffer(64)
    size, handle = ctypes.c_size_t(len(MESSAGE)), ctypes.c_void_p()
    start = time.thread_time()
    if "gcrypt" in Path(path).name:
        library.gcry_check_version(None)
        library.gcry_md_hash_buffer(library.gcry_md_map_name(name.encode()), out, MESSAGE, size)
    elif library.hashjit_compile(name.encode(), None, ctypes.byref(handle)) or library.hashjit_digest(
        handle, MESSAGE, size, out
    ):
        sys.exit(f"hashjit can't compute {name}")
    print(1000 * (time.thread_time() - start), out.raw.hex())


def least_first_digest(path: str, name: str) -> tuple[float, str]:
    command = [sys.executable, "-BS", __file__, "--first", path, name]
    results = [subprocess.check_output(command, text=True).split() for _ in range(3)]
    return min((float(milliseconds), digest) for milliseconds, digest in results)


def time_first_digests(build: Path) -> None:
    gcrypt = ctypes.util.find_library("gcrypt")
    print(f"\n{'first digest':26}{'hashjit':>9}{'libgcrypt':>11}")
    for spec, name in GCRYPT_NAMES.items():
        ours, digest = least_first_digest(str(build / "libhashjit.so"), spec)
        line = f"{spec:26}{ours:9.2f}"
        if gcrypt and name:
            theirs, expected = least_first_digest(gcrypt, name)
            if digest != expected:
                sys.exit(f"hashjit and libgcrypt disagree on {spec}")
            line += f"{theirs:11.2f}"
        print(line)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--first", library_path, hash_name]:
            first_digest(library_path, hash_name)
        case [folder, *given] if (Path(folder) / "hashjit").is_file() and all(map(str.isdecimal, given)):
            time_sums(Path(folder).resolve(), [int(size) for size in given] or SIZES)
            time_first_digests(Path(folder).resolve())
        case _:
            sys.exit(__doc__)
