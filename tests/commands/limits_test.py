"""Each limit of docs/limits.md gets its answer, and `--max-memory` kills only the process that runs away."""

import unittest
from pathlib import Path

from packing import VM, PackingCase

PROGRAMS = Path(__file__).resolve().parent / "programs"
LIMIT = 128  # megabytes
RUNAWAYS = ["recursion", "list", "binary", "binaries", "doubling", "huge", "huge_guard", "huge_copy", "huge_iolist",
            "mailbox", "binary_mailbox", "table", "inflating"]
SANITIZED = any(name in Path(VM).read_bytes() for name in [b"__asan_init", b"__tsan_init"])
skip_if_sanitized = unittest.skipIf(SANITIZED, "a sanitizer multiplies the memory in use")


@skip_if_sanitized
class MemoryLimitTest(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.pack(str(PROGRAMS / "runaway.erl"))

    def check(self, kind: str, outcome: str, *flags: str) -> None:
        done = self.execute(VM, "--max-memory", f"{LIMIT}M", *flags, "out.cbc", kind)
        self.assertEqual(done.returncode, 0, done.stderr)
        *lines, peak = done.stdout.split()
        self.assertEqual(lines, [outcome, outcome, "100000"])
        self.assertLess(int(peak), 2 * LIMIT)
        self.assertEqual(done.stderr.count("to stay within --max-memory 128M: it "), 2 if outcome == "killed" else 0)

    def test_the_runaway_is_killed_and_the_others_go_on(self) -> None:
        for kind in RUNAWAYS:
            for flags in [["--jit-all"], ["--no-jit", "--schedulers", "1"]]:
                with self.subTest(kind=kind, flags=flags):
                    self.check(kind, "killed", *flags)

    def test_garbage_is_no_reason_to_kill(self) -> None:
        self.check("garbage", "ok")

    def test_input_that_cannot_fit_is_refused(self) -> None:
        self.check("endless_file", "{error,enomem}")
        self.check("compressed_term", "badarg")

    def test_the_vm_ends_if_no_process_is_to_blame(self) -> None:
        done = self.execute(VM, "--max-memory", f"{LIMIT}M", "out.cbc", "spawning")
        self.assertEqual(done.returncode, 1)
        self.assertIn("no one process is to blame", done.stderr)

    def test_bad_sizes_are_refused(self) -> None:
        for size in ["0", "1M", "-1", "lots", "5X", "99999999999999999999G", ""]:
            done = self.execute(VM, "--max-memory", size, "out.cbc")
            self.assertEqual(done.returncode, 2, size)
            self.assertIn("--max-memory", done.stderr)


class FixedLimitsTest(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.pack(str(PROGRAMS / "limits.erl"))

    def test_sizes(self) -> None:
        self.assertEqual(self.output(VM, "out.cbc", "sizes").splitlines(), [
            "atom ok system_limit", "integer ok system_limit", "tuple ok badarg", "arity ok system_limit",
            "bitstring ok system_limit", "timeout ok timeout_value", "atomics ok system_limit", "compressed ok badarg"])

    @skip_if_sanitized
    def test_atoms(self) -> None:
        self.assertEqual(self.output(VM, "out.cbc", "atoms"), "16777216 system_limit\n")

    @skip_if_sanitized
    def test_processes(self) -> None:
        self.assertEqual(self.output(VM, "out.cbc", "processes"), "system_limit 1048576\n")

    def test_descriptors(self) -> None:
        self.assertEqual(self.output("sh", "-c", 'ulimit -n 64; exec "$@"', "sh", VM, "out.cbc", "descriptors"),
                         "emfile emfile emfile\n")
