"""`--seed` makes a run repeatable, and `clause golden --seeds` finds races with it."""

import shlex
import subprocess
import time
from pathlib import Path

from packing import CLAUSE, VM, PackingCase

HERE = Path(__file__).resolve().parent
RACE = str(HERE.parent.parent / "examples" / "race.erl")


class SeedTest(PackingCase):
    def run_seeded(self, seed: int, program: str, *flags: str) -> str:
        if not (self.folder / "out.cbc").exists():
            self.pack(str(HERE / "programs" / "seeded.erl"))
        return self.output(VM, "--seed", str(seed), *flags, "out.cbc", program)

    def test_a_seed_replays_and_others_differ(self) -> None:
        orders = set()
        for seed in range(6):
            first = self.run_seeded(seed, "mixture")
            for flags in ["", "--no-jit", "--profile stacks"]:
                self.assertEqual(self.run_seeded(seed, "mixture", *flags.split()), first)
            orders.add("".join(line[2] for line in first.splitlines() if line.startswith('{"')))
        self.assertEqual(len(orders), 6)
        self.assertEqual(len({self.run_seeded(seed, "random") for seed in range(6)}), 6)

    def test_a_slow_reader_changes_nothing(self) -> None:
        expected = self.run_seeded(1, "flood")
        command = [VM, "--seed", "1", "out.cbc", "flood"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True) as vm:
            time.sleep(0.3)
            self.assertTrue(vm.communicate(timeout=120)[0] == expected)

    def test_the_clock_jumps_only_when_nothing_else_can_happen(self) -> None:
        self.assertEqual(self.run_seeded(1, "hour"), "{messages,[half]} true\n3600\n")
        self.assertEqual(self.run_seeded(1, "busy"), "woken\n")
        self.assertEqual(self.run_seeded(1, "child"), "late\n")

    def test_a_deadlock_is_not_declared_until_slow_input_has_come(self) -> None:
        self.pack(str(HERE / "programs" / "seeded.erl"))
        done = self.execute("sh", "-c", '(sleep 2.5; echo late) | "$0" --seed 1 out.cbc input', VM)
        self.assertEqual((done.returncode, done.stdout), (70, "late\n"))

    def test_a_deadlock_is_reported(self) -> None:
        self.pack(str(HERE / "programs" / "seeded.erl"))
        done = self.execute(VM, "--seed", "1", "out.cbc", "deadlock")
        self.assertEqual((done.returncode, done.stdout), (70, "before\n"))
        self.assertIn("clause-vm: deadlock", done.stderr)
        waits = r"waits for a message\n    in seeded:await_turn/0 \(seeded.erl:\d+\)\n"
        self.assertRegex(done.stderr, rf"\(left\) {waits}(    in .*\n)*    monitors: <")
        self.assertRegex(done.stderr, rf"\(right\) {waits}    messages: 1\n")

    def test_the_example_race_is_caught_and_replays(self) -> None:
        self.assertIn("1 passed", self.output(CLAUSE, "golden", RACE))
        report = self.output(CLAUSE, "golden", "--seeds", "100", RACE, status=1)
        self.assertRegex(report, r"FAIL examples/race: seed \d+: ")
        replay = shlex.split(report.split("replay: clause ")[1].splitlines()[0])
        for _ in range(2):
            self.assertIn("+ visits: 1", self.output(CLAUSE, *replay, status=1))

    def test_a_packed_case_needs_no_erlang(self) -> None:
        self.module("greeting", 'io:put_chars("hello")')
        self.pack("greeting.erl")
        self.write("cases/packed.out", "hello")
        (self.folder / "out.cbc").rename(self.folder / "cases" / "packed.cbc")
        (self.folder / "sh").symlink_to("/bin/sh")
        self.environment["PATH"] = str(self.folder)
        self.assertIn("1 passed, 0 failed", self.output(CLAUSE, "golden", "--seeds", "3", "cases"))
        self.write("cases/packed.out", "goodbye")
        self.assertIn("0 passed, 1 failed", self.output(CLAUSE, "golden", "cases/packed.cbc", status=1))

    def test_bad_flags_are_refused(self) -> None:
        for flags in ["--seed -1", "--seed x", f"--seed {2**64}", "--seed 1 --schedulers 2", "--seed 1 --jit-all"]:
            done = self.execute(VM, *flags.split(), "out.cbc")
            self.assertEqual(done.returncode, 2, flags)
            self.assertIn("--seed", done.stderr)
