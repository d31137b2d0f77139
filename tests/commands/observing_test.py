"""SIGQUIT, `--profile` and the JIT's listings show what a program is doing."""

import platform
import signal
import subprocess
import unittest
from pathlib import Path

from packing import VM, PackingCase


class ObservingTest(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.pack(str(Path(__file__).resolve().parent / "programs" / "observed.erl"))

    def test_sigquit_lists_processes_and_ports_and_the_program_goes_on(self) -> None:
        pipe = subprocess.PIPE
        with subprocess.Popen([VM, "out.cbc", "wait"], cwd=self.folder, text=True,
                              stdin=pipe, stdout=pipe, stderr=pipe) as vm:
            assert vm.stdout and vm.stderr
            self.assertEqual(vm.stdout.readline(), "ready\n")
            vm.send_signal(signal.SIGQUIT)
            report = ""
            for line in vm.stderr:
                report += line
                if "owner:" in line:
                    break
            self.assertEqual(vm.communicate("still here\n", timeout=120)[0], "still here\n")
        self.assertEqual(vm.returncode, 0)
        self.assertIn("(sleeper) waits for a message or its timeout\n    in timer:sleep/1", report)
        self.assertIn("(spinner) is running", report)
        self.assertRegex(report, r'#Port<0.\d+> "cat" waits for input\n    owner: <0.\d+.0>')

    def test_the_profile_has_folded_stacks_in_both_tiers(self) -> None:
        for flags in ["", "--no-jit"]:
            self.assertEqual(self.output(VM, *flags.split(), "--profile", "stacks", "out.cbc", "compute"), "3\n")
            lines = [line.rsplit(" ", 1) for line in (self.folder / "stacks").read_text().splitlines()]
            weights = {stack: int(weight) for stack, weight in lines}
            self.assertGreater(weights["init:run_main/0;observed:main/1;observed:heavy/1;observed:count/1"], 0)

    def test_a_profile_that_cannot_be_written_is_an_error(self) -> None:
        for path, message in [("missing/stacks", "cannot write missing/stacks"), ("/dev/full", "profile was lost")]:
            done = self.execute(VM, "--profile", path, "out.cbc", "compute")
            self.assertEqual(done.returncode, 1)
            self.assertIn(message, done.stderr)


@unittest.skipUnless(platform.machine() == "x86_64", "there is no JIT for this processor")
class ListingTest(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.module("listed", "io:put_chars([os:getpid(), $\\n]), 2 * length(_Args)")
        self.pack("listed.erl")

    def listing(self, flag: str) -> str:
        done = self.execute(VM, "--jit-all", flag, "out.cbc")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def test_ir(self) -> None:
        self.assertRegex(self.listing("--dump-ir"), r"function listed:main/1\nb0\(v0\):\n(.+\n)*.* = Multiply v\d+, 2")

    def test_assembly(self) -> None:
        self.assertRegex(self.listing("--dump-asm"), r"; listed:main/1 at 0x[0-9a-f]+,.*\n(.*\n)*?call ")

    def test_the_map_for_perf(self) -> None:
        pid = int(self.output(VM, "--jit-all", "--perf-map", "out.cbc"))
        names = Path(f"/tmp/perf-{pid}.map")
        self.addCleanup(names.unlink)
        self.assertRegex(names.read_text(), r"(?m)^[0-9a-f]+ [0-9a-f]+ listed:main/1$")
