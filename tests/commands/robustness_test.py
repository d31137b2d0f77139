"""Quick slices of the long runs, and what the VM does when the system has no more of something to give."""

import ctypes
import os
import secrets
import subprocess
import unittest
from pathlib import Path

from nif_test import NifCase
from packing import CLAUSE, VM, PackingCase

TESTS = Path(__file__).resolve().parents[1]
PROGRAMS = TESTS / "commands/exhaustion"
SANITIZED = any(name in Path(VM).read_bytes() for name in (b"__asan_init", b"__tsan_init"))
PR_SET_MDWE = 65  # from Linux 6.3: no mapping may become executable

# A thread's stack is as large as the limit on stacks, so there is room for only the first thread, or for none.
ONE_THREAD = "ulimit -v 2000000 -s 900000"
NO_THREAD = "ulimit -v 2000000 -s 1900000"

HOT_LOOP = "sum(0, Sum) -> Sum; sum(N, Sum) -> sum(N - 1, Sum + N)."


class SliceTest(PackingCase):
    def test_builtins_answer_as_otp_does(self) -> None:
        report = self.output(str(TESTS / "differential/builtins/run"), str(Path(VM).parent), "10000")
        self.assertEqual(report.splitlines()[-1], "10000 passed, 0 failed")

    def test_patterns_answer_as_otp_does_cold_and_hot(self) -> None:
        version = 'io:put_chars(hd(string:split(re:version(), " "))), halt().'
        if self.output("erl", "-noshell", "-eval", version) != "10.47":
            self.skipTest("this OTP has another release of PCRE")
        report = self.output(str(TESTS / "differential/patterns/run"), str(Path(VM).parent), "10000")
        self.assertEqual(report.splitlines()[-1], "10000 passed, 0 failed")

    def test_soak(self) -> None:
        self.environment["ASAN_OPTIONS"] = "quarantine_size_mb=4"  # or freed memory would look like a leak
        self.assertRegex(self.output(str(TESTS / "soak/run"), str(Path(VM).parent), "1"), r"^\d+ rounds")


@unittest.skipIf(SANITIZED, "a sanitizer's runtime needs terabytes of addresses, and threads of its own")
class ExhaustionTest(NifCase):
    def execute_limited(self, limits: str, *command: str) -> subprocess.CompletedProcess[str]:
        return self.execute("bash", "-c", f'{limits} && exec "$@"', "-", *command)

    def run_limited(self, program: str, limits: str, *flags: str) -> subprocess.CompletedProcess[str]:
        self.pack(str(PROGRAMS / f"{program}.erl"))
        return self.execute_limited(limits, VM, *flags, "out.cbc")

    def assert_prints(self, done: subprocess.CompletedProcess[str], *lines: str) -> None:
        self.assertEqual((done.returncode, done.stderr, tuple(done.stdout.splitlines())), (0, "", lines))

    def test_addresses(self) -> None:
        for kilobytes in (2000000, 400000):
            done = self.run_limited("addresses", f"ulimit -v {kilobytes}", "--schedulers", "4")
            self.assert_prints(done, "sum 5000050000", "processes system_limit", "atoms system_limit")

    def test_descriptors(self) -> None:
        self.environment["ERL_FLAGS"] = (f"-setcookie {secrets.token_hex()} -start_epmd false -erl_epmd_port 0 "
                                         "-kernel inet_dist_use_interface {127,0,0,1}")
        kinds = ["file", "socket", "child", "low_level_socket", "tls", "trace_file"]
        self.assert_prints(self.run_limited("descriptors", "ulimit -n 40"),
                           *[f"{kind} emfile" for kind in kinds], "node nodistribution",
                           *[f"{kind} ok" for kind in kinds], "node ok")

    def test_threads(self) -> None:
        done = self.run_limited("threads", ONE_THREAD, "--schedulers", "8")
        self.assert_prints(done, "workers 50", "child eagain", "key 'RSAPrivateKey'", "tls {error,eagain}", "file ok")

    def test_no_thread_at_all(self) -> None:
        self.module("lone", 'io:format("~p~n", [sum(100000, 0)])', HOT_LOOP)
        self.pack("lone.erl")
        self.assert_prints(self.execute_limited(NO_THREAD, VM, "out.cbc"), "5000050000")

    def test_a_nif_library(self) -> None:
        self.build(PROGRAMS / "dirty.c")
        self.pack(str(PROGRAMS / "dirty.erl"), str(PROGRAMS / "descriptors.erl"))
        for limits, outcome in [("ulimit -n 40", "ok"), (f"{ONE_THREAD} -n 40", "system_limit")]:
            self.assert_prints(self.execute_limited(limits, VM, "out.cbc"), "cause true", f"call {outcome}")

    def test_a_boot_script(self) -> None:
        check = 'io:format("~p~n", [lists:keymember(sasl, 1, application:which_applications())]), halt().'
        for limits in ["ulimit -n 16", "ulimit -f 1", "ulimit -v 400000", NO_THREAD]:
            with self.subTest(limits=limits):
                done = self.execute_limited(limits, CLAUSE, "exec", "erl", "-noinput", "-boot", "start_sasl",
                                            "-eval", check)
                self.assert_prints(done, "true")

    def test_a_cache_that_was_short_of_disk_space_holds_nothing_cut_off(self) -> None:
        self.module("cached", 'io:format("~p~n", [lists:sum(numbers())])', f"numbers() -> {list(range(2000))}.")
        self.output("erlc", "cached.erl")
        script = (VM, "cached.erl")
        module = (CLAUSE, "exec", "erl", "-noinput", "-eval", "cached:main([]), halt().")
        refused = self.execute_limited("ulimit -f 1", *script)
        self.assertEqual((refused.returncode, refused.stderr),
                         (1, "clause-vm: the compiler ended: File size limit exceeded\n"))
        self.assert_prints(self.execute_limited("ulimit -f 1", *module), "1999000")
        for command in [script, module] * 2:
            self.assert_prints(self.execute(*command), "1999000")

    def test_disk_space(self) -> None:
        done = self.run_limited("disk", "ulimit -f 1")
        self.assert_prints(done, "whole enospc", "raw enospc", "delayed enospc", "compressed enospc", "copy enospc",
                           "limit efbig")

    def test_executable_memory(self) -> None:
        def forbid() -> None:
            if ctypes.CDLL(None).prctl(PR_SET_MDWE, 1, 0, 0, 0) != 0:
                os._exit(0)

        self.module("hot", 'io:format("~p~n", [sum(100000, 0)])', HOT_LOOP)
        self.pack("hot.erl")
        done = subprocess.run([VM, "--jit-all", "--log-level", "debug", "out.cbc"], cwd=self.folder, preexec_fn=forbid,
                              capture_output=True, text=True, timeout=120)
        if (done.returncode, done.stdout, done.stderr) == (0, "", ""):
            self.skipTest("this kernel cannot forbid executable memory")
        self.assertEqual((done.returncode, done.stdout), (0, "5000050000\n"))
        self.assertIn("no executable memory", done.stderr)

    def test_room_for_native_code(self) -> None:
        # The limit leaves less room than the compiler's native code takes.
        done = self.run_limited("code_space", "ulimit -v 120000", "--jit-all", "--schedulers=1", "--log-level=debug")
        self.assertEqual((done.returncode, done.stdout), (0, "42\n"))
        self.assertIn("could not compile", done.stderr.splitlines()[-1])
