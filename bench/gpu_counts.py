#!/usr/bin/env python3
"""Counts the instructions in the loops of OpenCL kernels, as CUDA's compiler builds them for an H100.

No GPU is needed, and nothing runs: the speeds come from a model, which docs/outputs.md describes.

    pip install 'nvidia-cuda-nvrtc==13.0.*' nvidia-cuda-nvdisasm
    python bench/gpu_counts.py build/hashjit [SPEC...] [--shape SHAPE]
"""

import argparse
import ctypes
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

TOOLKIT = Path(sysconfig.get_path("purelib")) / "nvidia" / "cu13"

# An H100 SXM has 132 multiprocessors. In each clock, one issues instructions for 128 work items, and its ALU
# and its multiplier each take 64.
GIGACLOCKS = 132 * 1.98
ISSUE_LANES = 128
PIPE_LANES = 64

# The prelude gives CUDA what a kernel uses of OpenCL C.
PRELUDE = r"""
typedef unsigned char uchar;
typedef unsigned int uint;
typedef unsigned long ulong;
#define __global
#define __kernel extern "C" __global__
#define get_global_id(dimension) ((size_t)blockIdx.x * blockDim.x + threadIdx.x)
#define upsample(high, low) ((ulong)(high) << 32 | (low))
#define atomic_min(p, x) atomicMin((uint *)(p), x)
#define cl_nv_pragma_unroll
template <int size> struct Bytes { uchar bytes[size]; };
template <class To, class From> To as(From from) { To to; memcpy(&to, &from, sizeof to); return to; }
#define as_uint as<uint>
#define as_ulong as<ulong>
#define as_uchar4 as<Bytes<4> >
#define as_uchar8 as<Bytes<8> >
#define vload4(zero, p) (*(const Bytes<4> *)(p))
#define vload8(zero, p) (*(const Bytes<8> *)(p))
#define vstore4(x, zero, p) (*(Bytes<4> *)(p) = (x))
#define vstore8(x, zero, p) (*(Bytes<8> *)(p) = (x))
"""


def compile_for_h100(source: str) -> bytes:
    ctypes.CDLL(str(TOOLKIT / "lib" / "libnvrtc-builtins.so.13.0"))
    nvrtc = ctypes.CDLL(str(TOOLKIT / "lib" / "libnvrtc.so.13"))
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), (PRELUDE + source).encode(), b"kernel.cu", 0, None, None)

    def result(name: str) -> bytes:
        size = ctypes.c_size_t()
        nvrtc[f"nvrtcGet{name}Size"](program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        nvrtc[f"nvrtcGet{name}"](program, buffer)
        return buffer.raw

    options = [b"--gpu-architecture=sm_90", b"--device-as-default-execution-space"]
    if nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options)) != 0:
        sys.exit(result("ProgramLog").decode())
    return result("CUBIN")


def disassemble(binary: bytes) -> str:
    with tempfile.NamedTemporaryFile() as file:
        file.write(binary)
        file.flush()
        return subprocess.check_output([TOOLKIT / "bin" / "nvdisasm", "--print-code", file.name], text=True)


def longest_loop(listing: str) -> Counter[str]:
    """Counts each kind of instruction between a label and a branch back to it."""
    instructions: list[str] = []
    labels: dict[str, int] = {}
    longest: list[str] = []
    for line in listing.splitlines():
        if label := re.match(r"(\.L\w+):", line):
            labels[label[1]] = len(instructions)
        elif instruction := re.search(r"\*/\s+(?:@\S+\s+)?([A-Z][\w.]*)", line):
            instructions.append(instruction[1])
            target = re.search(r"BRA.*\((\.L\w+)\)", line)
            if target and target[1] in labels:
                longest = max(longest, instructions[labels[target[1]] :], key=len)
    return Counter(longest)


def row(loop: Counter[str]) -> str:
    def count(pattern: str) -> int:
        return sum(number for name, number in loop.items() if re.match(pattern, name))

    # A product of 64 bits takes two turns. The ALU takes all but products, uniform work, memory and branches.
    # VIADD, which adds a constant, is taken to run on the multiplier.
    multiplier = count("IMAD|VIADD") + count(r"IMAD\.(WIDE|HI)")
    alu = loop.total() - count("IMAD|VIADD|U|LD|ST|BRA|NOP")
    clocks = max(loop.total() / ISSUE_LANES, alu / PIPE_LANES, multiplier / PIPE_LANES)
    return f"{loop.total():,} | {alu:,} | {multiplier:,} | {GIGACLOCKS / clocks:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("hashjit", help="the command")
    parser.add_argument("specs", nargs="*", default=["sha256", "sha512", "sha3-256", "blake3"])
    parser.add_argument("--shape", default="chain", help="a shape whose kernel has a loop")
    arguments = parser.parse_args()
    print("| Chain | `multiplier` | Instructions | On the ALU | Turns of the multiplier | Modelled GH/s |")
    print("|---|--:|--:|--:|--:|--:|")
    for spec in arguments.specs:
        emit = [arguments.hashjit, "emit", "--as", "opencl", "--shape", arguments.shape, "-a", spec]
        for multiplier, flags in enumerate([[], ["--multiplier"]]):
            source = subprocess.check_output(emit + flags, text=True)
            loop = longest_loop(disassemble(compile_for_h100(source)))
            print(f"| `{spec}` | {multiplier} | {row(loop)} |")


if __name__ == "__main__":
    main()
