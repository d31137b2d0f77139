"""Each limit of docs/limits.md gets its answer, and `--max-memory` kills only the process that runs away."""

import re
import subprocess
import unittest
from pathlib import Path

from packing import VM, PackingCase

PROGRAMS = Path(__file__).resolve().parent / "programs"
LIMIT = 128  # megabytes
RUNAWAYS = ["recursion", "list", "binary", "binaries", "doubling", "mailbox", "binary_mailbox", "table"]
OTHER_RUNAWAYS = ["table_binaries", "tables", "dictionary", "timers", "monitors", "port_input", "spawning", "duplicate",
                  "all_matches", "encoding", "atomics", "socket_output"]
HUGE_REQUESTS = ["huge", "huge_guard", "huge_copy", "huge_iolist", "huge_subject", "make_tuple", "binary_to_list",
                 "table_list"]
SHARED_TERMS = [f"shared_{use}" for use in ["send", "spawn", "tag", "row", "key", "equal", "order", "hash", "text",
                                            "iodata", "name", "pattern", "reason", "reply"]]
SANITIZED = any(name in Path(VM).read_bytes() for name in [b"__asan_init", b"__tsan_init"])
skip_if_sanitized = unittest.skipIf(SANITIZED, "a sanitizer multiplies the memory in use")


@skip_if_sanitized
class MemoryLimitTest(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.pack(str(PROGRAMS / "runaway.erl"))

    def assert_outcome(self, done: subprocess.CompletedProcess[str], outcome: str, kills: int) -> None:
        self.assertEqual(done.returncode, 0, done.stderr)
        *lines, peak = done.stdout.split()
        self.assertEqual(lines, [outcome, outcome, "500000"])
        self.assertLess(int(peak), 2 * LIMIT)
        self.assertEqual(len(re.findall(r"killed <.*> to stay within --max-memory \d+M: it ", done.stderr)), kills)

    def run_within_limit(self, kind: str, *flags: str) -> subprocess.CompletedProcess[str]:
        return self.execute(VM, "--max-memory", f"{LIMIT}M", *flags, "out.cbc", kind)

    def check(self, kinds: list[str], outcome: str, *flags: str) -> None:
        for kind in kinds:
            with self.subTest(kind=kind, flags=flags):
                self.assert_outcome(self.run_within_limit(kind, *flags), outcome, 2 if outcome == "killed" else 0)

    def test_the_runaway_is_killed_and_the_others_go_on(self) -> None:
        self.check(RUNAWAYS + OTHER_RUNAWAYS, "killed", "--jit-all")
        self.check(RUNAWAYS, "killed", "--no-jit", "--schedulers", "1")

    def test_a_request_that_cannot_be_met_ends_its_process(self) -> None:
        for tier in ["--jit-all", "--no-jit"]:
            self.check(HUGE_REQUESTS + SHARED_TERMS, "killed", tier)

    def test_many_runaways_at_once(self) -> None:
        self.assert_outcome(self.run_within_limit("many_at_once"), "[killed]", 100)

    def test_one_that_grows_is_killed_before_one_that_is_larger(self) -> None:
        self.assertEqual(self.run_within_limit("beside_larger").stdout.split()[:2], ["{killed,true}"] * 2)

    def test_a_table_that_does_not_grow_outlives_any_runaway(self) -> None:
        for kind, outcome in [("atomics", "killed"), ("socket_output", "killed"), ("decoded_funs", "killed"),
                              ("made_funs", "killed"), ("persistent_binaries", "system_limit")]:
            with self.subTest(kind=kind):
                done = self.run_within_limit(f"beside_table:{kind}")
                self.assertEqual(done.stdout.split()[:2], [f"{{{outcome},true}}"] * 2, done.stderr)

    def test_memory_goes_back_to_the_system_after_a_spike(self) -> None:
        self.pack(str(PROGRAMS / "spikes.erl"))
        self.assertEqual(self.output(VM, "out.cbc"), "processes true\ntable true\nbinaries true\nprocesses true\n")
        self.assertEqual(self.output(VM, "--schedulers", "12", "out.cbc", "threads"), "true\n")

    def test_processes_that_start_each_other(self) -> None:
        for kind in ["spawning_chain", "spawning_tree"]:
            done = self.run_within_limit(kind)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("killed the younger half", done.stderr)

    def test_display_waits_for_a_reader_that_is_far_behind(self) -> None:
        command = [VM, "--max-memory", f"{LIMIT}M", "out.cbc", "displaying"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as never_read:
            self.assertEqual(never_read.wait(timeout=120), 0)

    def test_garbage_is_no_reason_to_kill(self) -> None:
        self.check(["garbage", "minimum_heap", "shared_constant"], "ok")

    def test_what_cannot_fit_is_refused(self) -> None:
        self.check(["endless_file"], "{error,enomem}")
        self.check(["compressed_term"], "badarg")
        self.check(["zlib_bomb", "zstd_bomb", "backtracking", "atoms", "persistent_terms"], "system_limit")

    def test_a_limit_on_addresses_costs_one_process(self) -> None:
        for option, kind in [("-v", "list"), ("-v", "recursion"), ("-v", "table"), ("-d", "binaries")]:
            with self.subTest(option=option, kind=kind):
                script = f'ulimit {option} {2 * LIMIT * 1024} && exec "$@"'
                done = self.execute("bash", "-c", script, "-", VM, "--schedulers", "2", "out.cbc", kind)
                self.assert_outcome(done, "killed", 2)

    def test_the_limit_holds_with_no_descriptor_left(self) -> None:
        done = self.execute("bash", "-c", 'ulimit -n 40 && exec "$@"', "-", VM, "--max-memory", f"{LIMIT}M", "out.cbc",
                            "no_descriptors")
        self.assert_outcome(done, "killed", 2)

    def test_the_vm_ends_if_no_process_is_to_blame(self) -> None:
        done = self.run_within_limit("orphaned_timers")
        self.assertEqual(done.returncode, 1)
        self.assertIn("no process is to blame", done.stderr)

    def test_bad_sizes_are_refused(self) -> None:
        for size in ["0", "1M", "-1", "lots", "5X", "1.5G", "99999999999999999999G", ""]:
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

    @unittest.skipIf(b"__tsan_init" in Path(VM).read_bytes(), "ThreadSanitizer delivers no signal inside PCRE2")
    def test_an_endless_match_holds_no_scheduler_and_ends_with_its_process(self) -> None:
        self.pack(str(PROGRAMS / "endless_match.erl"))
        self.assertEqual(self.output(VM, "--schedulers", "1", "out.cbc"),
                         "[killed,killed,killed] {match,[{9001,2}]}\n")

    def test_descriptors(self) -> None:
        self.assertEqual(self.output("sh", "-c", 'ulimit -n 64; exec "$@"', "sh", VM, "out.cbc", "descriptors"),
                         "emfile emfile emfile\n")
