"""Fuzz the text path, the policy and the model loader under AddressSanitizer. Needs clang."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from fuzz import sanitized, seeds

TARGETS = ("texts", "models")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("--seconds", type=int, default=120, help="for each target (default: 120)")
    parser.add_argument("--target", choices=TARGETS, help="run this one only")
    parser.add_argument(
        "--folder",
        type=Path,
        help="go on with an earlier run's build and inputs; delete its build/ to compile again",
    )
    options = parser.parse_args()
    if options.seconds < 1:
        parser.error("--seconds must be 1 or more")
    if not shutil.which("clang"):
        parser.error("clang is missing; on Debian, install clang and libclang-rt-dev")
    folder = (options.folder or Path(tempfile.mkdtemp(prefix="smsift-fuzz-"))).resolve()
    print(f"Working in {folder}", flush=True)
    prepare(folder)
    targets = [options.target] if options.target else TARGETS
    failed = [target for target in targets if not survives(target, folder, options.seconds)]
    print(f"FAILED: {', '.join(failed)}; see {folder}" if failed else "PASSED")
    return 1 if failed else 0


def prepare(folder: Path) -> None:
    if not (folder / "build").exists():
        # Renamed once whole, so that an interrupted build is never reused.
        draft = folder / "unfinished-build"
        shutil.rmtree(draft, ignore_errors=True)
        sanitized.build(draft)
        draft.rename(folder / "build")
    if not (folder / seeds.DICTIONARY).exists():
        seeds.write(folder)


def survives(target: str, folder: Path, seconds: int) -> bool:
    """Run one target. libFuzzer saves an input that fails as TARGET-crash-... in `folder`."""
    command = [
        *(sys.executable, "-m", f"fuzz.{target}", target),
        f"-dict={seeds.DICTIONARY}",
        f"-artifact_prefix={target}-",
        f"-max_total_time={seconds}",
        "-max_len=4096",
        "-timeout=30",
        "-print_final_stats=1",
    ]
    environment = sanitized.environment(folder / "build")
    return subprocess.run(command, cwd=folder, env=environment).returncode == 0
