"""Run the `bench_*` modules, or those named, and exit 1 if a target is missed.

Each runs in a process of its own, because a child's peak memory starts from its parent's.
"""

import compileall
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def run_one(name: str) -> int:
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        for figure in importlib.import_module(f"benchmarks.bench_{name}").run(Path(scratch)):
            limits = (("<=", figure.at_most), (">=", figure.at_least))
            target = " ".join(f"{sign} {limit:g}" for sign, limit in limits if limit is not None)
            status = "MISSED" if not figure.met else "met" if target else ""
            print(f"{status:6} {figure.name:68} {figure.value:9.4g} {target:8} {figure.detail}", flush=True)
            met &= figure.met
    return int(not met)


def main(names: list[str]) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, and for the baselines too
    compileall.compile_dir(Path(__file__).parent.parent / "safeprob_cli", quiet=1)  # as an installed copy is
    if len(names) == 1:
        return run_one(names[0])
    names = names or sorted(file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py"))
    return max(subprocess.call([sys.executable, "-m", "benchmarks", name]) for name in names)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
