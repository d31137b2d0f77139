#!/usr/bin/env python3
"""Run generated Erlang programs in every mode of clause-vm and on OTP, and report where they differ."""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

from batch import Batch, Tools, Verdicts

BATCH_SIZE = 250
PRINT_RELEASE = "io:put_chars(erlang:system_info(otp_release)), halt()."


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder that holds clause and clause-vm")
    parser.add_argument("--otp", type=Path, help="the bin folder of an OTP; by default, the one on PATH")
    parser.add_argument("--seed", type=int, default=1, help="of the first program")
    parser.add_argument("--programs", type=int, default=60, help="to compare; a skipped one is replaced by another")
    parser.add_argument("--size", type=int, default=2, help="functions in a program, beside its hot loop and helpers")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="batches at a time")
    return parser.parse_args()


def prepare(options: argparse.Namespace, support: Path) -> Tools:
    otp = (options.otp or Path(shutil.which("erl") or sys.exit("there is no erl on PATH")).parent).resolve()
    sources = [Path(__file__).with_name(name) for name in ("driver.erl", "builder.erl", "nearest_floats.erl")]
    subprocess.run([otp / "erlc", "-Werror", "-o", support, *sources], check=True)
    release = subprocess.check_output([otp / "erl", "-noshell", "-eval", PRINT_RELEASE], stdin=subprocess.DEVNULL)
    return Tools(options.binaries.resolve(), otp, support, int(release))


def check_batch(tools: Tools, seeds: range, size: int) -> Verdicts:
    batch = Batch(tools, Path(tempfile.mkdtemp(prefix="clause-differential-")))
    verdicts = batch.check(seeds, size)
    if verdicts.failed:
        print("\n".join([*batch.report, f"the programs are kept in {batch.folder}"]), flush=True)
    else:
        shutil.rmtree(batch.folder)
    return verdicts


def check_all(tools: Tools, options: argparse.Namespace) -> Verdicts:
    """Goes on until enough programs are compared, or as many are skipped."""
    total = Verdicts()
    seeds = range(options.seed, options.seed + options.programs)
    with ThreadPoolExecutor(options.jobs) as pool:
        while seeds and len(total.not_compiled + total.not_survived) <= options.programs:
            batches = [seeds[start:start + BATCH_SIZE] for start in range(0, len(seeds), BATCH_SIZE)]
            for verdicts in pool.map(lambda batch: check_batch(tools, batch, options.size), batches):
                for verdict in fields(Verdicts):
                    getattr(total, verdict.name).extend(getattr(verdicts, verdict.name))
            seeds = range(seeds.stop, seeds.stop + options.programs - len(total.passed + total.failed))
    return total


def main() -> int:
    options = parse_options()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with tempfile.TemporaryDirectory() as support:
        total = check_all(prepare(options, Path(support)), options)
    for text, names in [("passed, once OTP's known faults were avoided", total.explained),
                        ("skipped, since OTP does not compile them", total.not_compiled),
                        ("skipped, since OTP does not survive them", total.not_survived)]:
        if names:
            print(f"{len(names)} {text}: {' '.join(names[:10])}{' ...' if names[10:] else ''}")
    skipped = total.not_compiled + total.not_survived
    print(f"{len(total.passed)} passed, {len(total.failed)} failed, {len(skipped)} skipped")
    return 0 if len(total.passed) == options.programs else 1


if __name__ == "__main__":
    sys.exit(main())
