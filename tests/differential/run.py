#!/usr/bin/env python3
"""Run generated Erlang programs in every mode of clause-vm and on OTP, and report where they differ."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

from programs import generate

MODES: list[list[str]] = [["--no-jit"], [], ["--jit-all"], ["--jit-all", "--gc-stress"]]
FIRST_COMPARABLE_RELEASE = 29  # earlier ones differ from Clause on purpose, as in 0.0 =:= -0.0
TIME_LIMIT = 300
SUCCESS = "status 0"

# A module that OTP's compiler cannot compile says nothing about Clause, so it is left out.
COMPILE = """
    [compile:file(File, [report_errors]) || File <- filelib:wildcard("*.erl")],
    io:put_chars(erlang:system_info(otp_release)),
    halt().
"""
RUN = "driver:main(init:get_plain_arguments()), halt()."


class Batch:
    """Modules that are compiled, packed and run together, in one folder."""

    def __init__(self, folder: Path, binaries: Path, otp: Path) -> None:
        self.folder = folder
        self.binaries = binaries
        self.otp = otp
        self.erl = [str(otp / "erl"), "+S", "1", "+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none", "-noshell"]
        self.has_oracle = False

    def execute(self, command: list[str]) -> list[str]:
        """Gives the lines of output, and a last one that says how it ended."""
        try:
            done = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=TIME_LIMIT, encoding="latin-1",
                                  stdin=subprocess.DEVNULL)
        except subprocess.TimeoutExpired:
            return ["timed out"]
        return done.stdout.splitlines() + [f"status {done.returncode} {done.stderr}".strip()]

    def build(self, seeds: range, size: int) -> list[str]:
        """Gives the names of the modules."""
        shutil.copy(Path(__file__).with_name("driver.erl"), self.folder)
        for seed in seeds:
            (self.folder / f"seed_{seed}.erl").write_text(generate(f"seed_{seed}", seed, size))
        *complaints, release, _ = self.execute([*self.erl, "-eval", COMPILE])
        for complaint in complaints[:3]:
            print(f"skipped by the compiler: {complaint}")
        self.has_oracle = int(release) >= FIRST_COMPARABLE_RELEASE
        beams = sorted(beam.name for beam in self.folder.glob("*.beam"))
        pack = [str(self.binaries / "clause"), "pack", "-o", "batch.cbc", "--main", "driver", "--otp", str(self.otp)]
        subprocess.run([*pack, *beams], cwd=self.folder, check=True)
        return [f"seed_{seed}" for seed in seeds if f"seed_{seed}.beam" in beams]

    def on_clause(self, mode: list[str], arguments: list[str]) -> list[str]:
        return self.execute([str(self.binaries / "clause-vm"), *mode, "batch.cbc", *arguments])

    def expected(self, arguments: list[str]) -> list[str]:
        if not self.has_oracle:
            return self.on_clause(MODES[0], arguments)
        return self.execute([*self.erl, "-eval", RUN, "-extra", *arguments])

    def explain(self, mode: list[str], module: str, function: str) -> None:
        """Prints the first call that differs. Each line starts with a checksum, since maps print in any order."""
        arguments = ["show", module, function]
        for wanted, got in zip_longest(self.expected(arguments), self.on_clause(mode, arguments), fillvalue="nothing"):
            if wanted.split()[:1] != got.split()[:1]:
                print(f"  expected {wanted}\n  but got  {got}")
                return

    def survivable(self, modules: list[str]) -> list[str]:
        """Leaves out the modules that crash OTP itself, as a few in a hundred do."""
        kept = [module for module in modules if self.expected([module])[-1] == SUCCESS]
        for module in sorted(set(modules) - set(kept)):
            print(f"skipped, since OTP does not survive it: {module}")
        return kept

    def check(self, modules: list[str], expected: list[str]) -> set[str]:
        """Gives the modules that fail in any mode."""
        if expected[-1] != SUCCESS:
            print(f"the reference run ended with {expected[-2:]}")
            return set(modules)
        failed: set[str] = set()
        for mode in MODES if self.has_oracle else MODES[1:]:
            for wanted, got in zip(expected, self.on_clause(mode, modules)):
                if wanted == got:
                    continue
                module, function = wanted.split()[:2] if wanted.startswith("seed_") else (modules[-1], "")
                ended = not re.fullmatch(r"seed_\d+ \w+ \d+", got)
                print(f"{module}:{function} {'ends the VM' if ended else 'differs'} with flags [{' '.join(mode)}]")
                if ended:
                    print(f"  {got}")
                    failed.update(modules[modules.index(module):])
                    break
                if module not in failed:
                    self.explain(mode, module, function)
                failed.add(module)
        return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder that holds clause and clause-vm")
    parser.add_argument("--otp", type=Path, help="the bin folder of an OTP; by default, the one on PATH")
    parser.add_argument("--seed", type=int, default=1, help="of the first module")
    parser.add_argument("--modules", type=int, default=3)
    parser.add_argument("--size", type=int, default=25, help="half the number of functions in a module")
    parser.add_argument("--batch", type=int, default=10, help="modules that are compiled and run together")
    options = parser.parse_args()
    otp = options.otp or Path(shutil.which("erl") or sys.exit("there is no erl on PATH")).parent

    passed = failed = skipped = 0
    end = options.seed + options.modules
    for first in range(options.seed, end, options.batch):
        seeds = range(first, min(first + options.batch, end))
        batch = Batch(Path(tempfile.mkdtemp(prefix="clause-differential-")), options.binaries.resolve(), otp.resolve())
        modules = batch.build(seeds, options.size)
        expected = batch.expected(modules)
        if batch.has_oracle and expected[-1] != SUCCESS:
            modules = batch.survivable(modules)
            expected = batch.expected(modules)
        failures = len(batch.check(modules, expected))
        passed += len(modules) - failures
        failed += failures
        skipped += len(seeds) - len(modules)
        if failures:
            print(f"the programs are kept in {batch.folder}", flush=True)
        else:
            shutil.rmtree(batch.folder)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
