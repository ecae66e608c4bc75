"""Build a copy of smsift whose kernels carry AddressSanitizer and libFuzzer's counters."""

import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import atheris

from smsift.kernels import segmenter

TESTS = Path(__file__).resolve().parents[1]
# As in setup.py: with Cython's own checks on, this would not be the code that ships.
DIRECTIVES = "boundscheck=False,wraparound=False,cdivision=True,initializedcheck=False"
FLAGS = ["-O1", "-gline-tables-only", "-w", "-fsanitize=address,fuzzer-no-link"]
# The build assumes that no signed number overflows.
FLAGS += ["-fsanitize=signed-integer-overflow", "-fsanitize-trap=signed-integer-overflow"]


def build(folder: Path) -> None:
    package = folder / "smsift"
    shutil.copytree(
        TESTS.parent / "src" / "smsift",
        package,
        ignore=shutil.ignore_patterns("*.so", "__pycache__"),
    )
    shutil.copy(Path(segmenter.__file__).with_name("segmenter.dict"), package / "kernels")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sources = [*package.glob("kernels/*.pyx"), *package.glob("worker/*.pyx")]
        list(pool.map(compile_module, sources))


def compile_module(source: Path) -> None:
    cython = [sys.executable, "-m", "cython", "-I", source.parents[2], "-X", DIRECTIVES]
    subprocess.run([*cython, source], check=True)
    clang = ["clang", "-shared", "-fPIC", *FLAGS, "-I", sysconfig.get_path("include")]
    subprocess.run([*clang, source.with_suffix(".c"), "-o", source.with_suffix(".so")], check=True)


def environment(folder: Path) -> dict[str, str]:
    """What a Python process needs to import the copy in `folder`."""
    return os.environ | {
        "PYTHONPATH": os.pathsep.join([str(folder), str(TESTS)]),
        "LD_PRELOAD": str(Path(atheris.path()) / "asan_with_fuzzer.so"),
        # Python's own allocator would hide the ends of small objects, texts among them.
        "PYTHONMALLOC": "malloc",
        # Python frees little at exit, and recording a stack for each object is slow.
        "ASAN_OPTIONS": "detect_leaks=0:malloc_context_size=2",
    }
