"""Compiles a batch of generated programs, runs it on OTP and in every mode of clause-vm, and compares."""

import shutil
import subprocess
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from programs import generate

MODES: list[list[str]] = [["--no-jit"], [], ["--jit-all"], ["--jit-all", "--gc-stress"], ["--jit-after=1"],
                          ["--jit-after=3", "--gc-stress"]]
FIRST_COMPARABLE_RELEASE = 29  # earlier ones differ from Clause on purpose, as in 0.0 =:= -0.0
TIME_LIMIT = 600
SUCCESS = "status 0"
ONE_QUIET_SCHEDULER = ["+S", "1", "+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none"]
LARGE_HEAPS = ["+hms", "500000"]  # spare the compiler most of its collections


@dataclass
class Tools:
    binaries: Path
    otp: Path
    support: Path  # holds the modules that build and drive the programs
    release: int


@dataclass
class Verdicts:
    """The names of programs, by what came of them."""
    passed: list[str] = field(default_factory=list)
    explained: list[str] = field(default_factory=list)  # those of the passed on which OTP is wrong
    failed: list[str] = field(default_factory=list)
    not_compiled: list[str] = field(default_factory=list)
    not_survived: list[str] = field(default_factory=list)


class Batch:
    """Programs that share one folder, and one start of each tool."""

    def __init__(self, tools: Tools, folder: Path) -> None:
        self.tools = tools
        self.folder = folder
        self.has_oracle = tools.release >= FIRST_COMPARABLE_RELEASE
        self.reference = self.on_otp("driver") if self.has_oracle else self.on_clause(MODES[0])
        self.report: list[str] = []

    def on_otp(self, module: str, *flags: str) -> list[str]:
        return [str(self.tools.otp / "erl"), *ONE_QUIET_SCHEDULER, *flags, "-pa", str(self.tools.support), "-noshell",
                "-eval", f"{module}:main(init:get_plain_arguments()), halt().", "-extra"]

    def on_clause(self, mode: list[str]) -> list[str]:
        return [str(self.tools.binaries / "clause-vm"), *mode, "batch.cbc"]

    def execute(self, *command: str) -> list[str]:
        """Gives the lines of output, and a last one that says how it ended."""
        with subprocess.Popen(command, cwd=self.folder, encoding="latin-1", stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                output, errors = process.communicate(timeout=TIME_LIMIT)
            except subprocess.TimeoutExpired:
                process.kill()
                output, errors = process.communicate()[0], "timed out"
        return [*output.splitlines(), f"status {process.returncode} {errors}".strip()]

    def build(self, seeds: range, size: int) -> list[str]:
        """Gives the programs that compile."""
        names = [f"seed_{seed}" for seed in seeds]
        for seed, name in zip(seeds, names):
            (self.folder / f"{name}.erl").write_text(generate(name, seed, size, self.tools.release))
        subprocess.run([*self.on_otp("builder", *LARGE_HEAPS), *names], cwd=self.folder, check=True,
                       stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        shutil.copy(self.tools.support / "driver.beam", self.folder)
        subprocess.run([self.tools.binaries / "clause", "pack", "-o", "batch.cbc", "--main", "driver",
                        "--otp", self.tools.otp, *sorted(self.folder.glob("*.beam"))], cwd=self.folder, check=True)
        return [name for name in names if (self.folder / f"{name}.beam").exists()]

    def answers(self, command: list[str], names: list[str]) -> dict[str, str]:
        """Gives each program's line, or how the VM ended in it. The VM is then started again for the rest."""
        found: dict[str, str] = {}
        while rest := names[len(found):]:
            *lines, ending = self.execute(*command, *rest)
            done = [line for name, line in zip(rest, lines) if line.startswith(f"{name} [")]
            found.update(zip(rest, done))
            if ending != SUCCESS or len(done) < len(rest):
                found[rest[min(len(done), len(rest) - 1)]] = ending
        return found

    def is_fault_of_otp(self, name: str, expected: str, answers: set[str]) -> bool:
        """Whether OTP gives what every mode of Clause gives, once its known faults are avoided; see builder.erl."""
        if not self.has_oracle or len(answers) > 1:
            return False
        # An answer has a checksum for each function. A remedy for one function can move the lines in another.
        [answer] = answers
        agreed = [wanted == got for wanted, got in zip_longest(expected.split(","), answer.split(","))]
        for remedy in ("unfused", "nearest"):
            self.execute(*self.on_otp("builder"), remedy, name)
            remedied = self.answers(self.reference, [name])[name]
            rows = zip_longest(agreed, remedied.split(","), answer.split(","))
            if all(agrees or wanted == got for agrees, wanted, got in rows):
                return True
        return False

    def describe(self, name: str, mode: list[str], answer: str) -> None:
        """Notes the first call that differs. Each line starts with a checksum, since maps print in any order."""
        survived = answer.startswith(name)
        self.report.append(f"{name} {'differs' if survived else 'ends the VM'} with flags [{' '.join(mode)}]")
        if not survived:
            self.report.append(f"  {answer}")
            return
        outputs = (self.execute(*command, "show", name) for command in (self.reference, self.on_clause(mode)))
        for wanted, got in zip_longest(*outputs, fillvalue="nothing"):
            if wanted.split()[:1] != got.split()[:1]:
                self.report += [f"  expected {wanted}", f"  but got  {got}"]
                return

    def check(self, seeds: range, size: int) -> Verdicts:
        verdicts = Verdicts()
        names = self.build(seeds, size)
        verdicts.not_compiled = [f"seed_{seed}" for seed in seeds if f"seed_{seed}" not in names]
        expected = self.answers(self.reference, names)
        if self.has_oracle:
            verdicts.not_survived = [name for name in names if not expected[name].startswith(name)]
            names = [name for name in names if name not in verdicts.not_survived]
        actual = [self.answers(self.on_clause(mode), names) for mode in MODES]
        for name in names:
            answers = [of_mode[name] for of_mode in actual]
            wrong = [(mode, answer) for mode, answer in zip(MODES, answers)
                     if answer != expected[name] or not answer.startswith(name)]
            if wrong and self.is_fault_of_otp(name, expected[name], set(answers)):
                verdicts.explained.append(name)
            elif wrong:
                self.describe(name, *wrong[0])
                verdicts.failed.append(name)
                continue
            verdicts.passed.append(name)
        return verdicts
