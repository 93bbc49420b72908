"""On each CPU that qemu models, `auto` picks the expected backend and gives right digests.

usage: models.py x86-64|aarch64 COMMAND

The command for aarch64 must be static.
"""

import hashlib
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "programs"))
from generator import random_program
from runner import Program

SPECS = ("sha256", "sha512", "sha1", "md5")


class Model(NamedTuple):
    cpu: str
    core: str
    features: str
    backends: str  # of the widest chain kernel, for each of SPECS
    hidden: str = ""


MODELS = {
    "x86-64": [
        Model("qemu64", "unknown", "", "scalar scalar scalar scalar"),
        Model("Nehalem", "before-skylake", "sse", "sse sse sse sse"),
        Model("SandyBridge", "before-skylake", "sse avx", "avx avx avx avx"),
        Model("Haswell", "before-skylake", "bmi sse avx avx2", "avx2 avx2 avx2 avx2"),
        Model("Skylake-Client", "skylake", "bmi sse avx avx2", "avx2 avx2 avx2 avx2"),
        # The CPU has AVX2, but the system wouldn't save its registers.
        Model("Haswell,-xsave", "before-skylake", "bmi sse", "sse sse sse sse"),
    ],
    "aarch64": [
        Model("max", "unknown", "neon arm-sha arm-sha512 arm-sha3", "arm-sha arm-sha arm-sha neon"),
        Model("cortex-a53", "cortex-a", "neon arm-sha", "arm-sha neon arm-sha neon"),
        Model("neoverse-n1", "neoverse-n", "neon arm-sha", "arm-sha neon arm-sha neon"),
        Model("max", "unknown", "neon arm-sha3", "neon neon neon neon", hidden="arm-sha"),
        Model("max", "unknown", "", "scalar scalar scalar scalar", hidden="neon"),
    ],
}
EMULATORS = {"x86-64": ["qemu-x86_64"], "aarch64": ["qemu-aarch64"]}


def chain(digest, value, iterations):
    for _ in range(iterations):
        value = digest(value)
    return value


def fallbacks(report):
    """The engine hides a wrong kernel behind a fallback, which would still give right digests."""
    kernels = (kernel for shape in report["shapes"] for kernel in shape["kernels"])
    return [kernel for kernel in kernels if kernel["fallback"] or not kernel["code_size"]]


def faults(arch, command, model):
    def run(*arguments, data=b""):
        environment = dict(os.environ, HASHJIT_DISABLE=model.hidden, HASHJIT_BACKEND="auto")
        line = [*EMULATORS[arch], "-cpu", model.cpu, command, *arguments]
        done = subprocess.run(line, input=data, env=environment, capture_output=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{' '.join(line)}: status {done.returncode}\n{done.stderr.decode()}")
        return done.stdout.decode()

    def differs(what, found, expected):
        if found != expected:
            yield f"{what}: {found!r}, but expected {expected!r}"

    rng = random.Random(1)
    for spec, backend in zip(SPECS, model.backends.split(), strict=True):
        report = json.loads(run("explain", "--json", "-a", spec))
        shapes = {shape["shape"]: shape["kernels"] for shape in report["shapes"]}
        yield from differs("core", report["core"], model.core)
        yield from differs("features", report["features"], model.features.split())
        yield from differs(f"{spec}'s backend", shapes["chain"][0]["backend"], backend)
        yield from differs(f"{spec}'s fallbacks", fallbacks(report), [])

        data = rng.randbytes(100_003)
        digest = run("sum", "-a", spec, data=data).split()[0]
        yield from differs(spec, digest, hashlib.new(spec, data).hexdigest())
        starts = [rng.randbytes(hashlib.new(spec).digest_size) for _ in range(37)]
        ends = run("chain", "-a", spec, "-n", "50", *(start.hex() for start in starts)).split()
        expected = [chain(lambda value, spec=spec: hashlib.new(spec, value).digest(), x, 50) for x in starts]
        yield from differs(f"{spec}'s chains", ends, [end.hex() for end in expected])

    # Each model gets three programs of its own. Every kernel that `explain` lists has been checked.
    first = 3 * MODELS[arch].index(model)
    for number in range(first, first + 3):
        with tempfile.NamedTemporaryFile("w", suffix=".hj") as file:
            text, data = random_program(number), rng.randbytes(300)
            print(text, file=file, flush=True)
            report = json.loads(run("explain", "--json", "--shape", "blocks", "-a", file.name))
            yield from differs(f"program {number}'s fallbacks", fallbacks(report), [])
            named = report["shapes"][0]["kernels"][-1][
                "backend"
            ]  # Otherwise so few bytes aren't compiled for.
            digest = run("sum", "--backend", named, "-a", file.name, data=data).split()[0]
            yield from differs(f"program {number}", digest, Program(text).digest(data).hex())


def main(arch, command):
    status = 0
    for model in MODELS[arch]:
        found = list(faults(arch, command, model))
        name = model.cpu + (f" without {model.hidden}" if model.hidden else "")
        print(f"{name}: {'FAILED' if found else model.backends}", *found, sep="\n  ", flush=True)
        status |= bool(found)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
