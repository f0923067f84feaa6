"""Runs fuzz targets, prints a line for each, and fails on a finding. See docs/dev/fuzzing.md."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import FINDINGS, SEEDS

# Of a brief run: a few seconds' worth.
RUNS = {"cables": 4000,
        "fabric": 600, "sysfs": 600, "descriptions": 1500, "management": 1500, "config": 2000,
        "redfish_body": 2500, "redfish_query": 4000, "eeprom": 4000, "lists": 10000,
        "words": 30000, "registers": 30000, "ibdiagnet": 3000}
PATIENCE = 600


def write_seeds(target, folder):
    folder.mkdir(parents=True)
    for number, seed in enumerate(SEEDS[target] + FINDINGS.get(target, [])):
        (folder / f"{number:02}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    return sorted(folder.iterdir())


def fuzz(target, build, seconds):
    """Returns whether all was well, and what to print."""
    work = build / "runs" / target
    shutil.rmtree(work, ignore_errors=True)
    seeds = write_seeds(target, work / "corpus")
    command = [build / f"fuzz_{target}", "-timeout=60", f"-artifact_prefix={work}/"]
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={RUNS[target]}"]
    stages = [(seeds, {"FUZZ_THOROUGHLY": "1"}),
              ([*length, "-max_len=2048", "-reload=0", work / "corpus"], {})]
    with tempfile.TemporaryDirectory() as scratch, open(work / "log", "wb") as log:
        environment = {**os.environ, "TMPDIR": scratch, "UBSAN_OPTIONS": "print_stacktrace=1"}
        passed = all(subprocess.run(command + arguments, env=environment | more, stdout=log,
                                    stderr=log, timeout=seconds + PATIENCE).returncode == 0
                     for arguments, more in stages)
    output = (work / "log").read_text(errors="replace")
    done = re.search(r"^#(\d+)\s+DONE\s+cov: (\d+)", output, re.MULTILINE)
    if passed and done:
        return True, f"{target:14} {int(done[1]):>11,} inputs {int(done[2]):>7,} edges"
    lines = [line for line in output.splitlines() if not re.match(r"#\d+\t", line)]
    return False, "\n".join([*lines[-70:], f"{target} FAILED; the whole log is {work}/log"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=0)
    parser.add_argument("targets", nargs="+", choices=SEEDS)
    options = parser.parse_args()
    failures = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for passed, report in pool.map(lambda name: fuzz(name, options.build, options.seconds),
                                       options.targets):
            print(report, flush=True)
            failures += not passed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
