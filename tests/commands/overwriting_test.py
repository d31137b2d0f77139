"""A running program whose file is overwritten, and a kernel that ends a read too early."""

import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from packing import VM, PackingCase

NOBODY = 65534
# It loads a module for the first time once it has been given a line.
WAITS = 'io:format("up~n"), io:get_line(""), io:format("~s~n", [string:titlecase("still running")])'


class OverwritingTest(PackingCase):
    def start(self, *command: str, user: int | None = None) -> subprocess.Popen[str]:
        program = self.enterContext(subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True,
                                                     stdin=subprocess.PIPE, stdout=subprocess.PIPE, user=user))
        self.addCleanup(program.kill)
        assert program.stdout is not None
        self.assertEqual(program.stdout.readline(), "up\n")
        return program

    def assert_survives(self, program: subprocess.Popen[str], file: str) -> None:
        self.write("next", "the next release")
        self.output("cp", "next", file)
        self.assertEqual((program.communicate("\n", 60)[0], program.returncode), ("Still running\n", 0))

    def test_a_packed_file(self) -> None:
        self.module("waits", WAITS)
        self.pack("waits.erl")
        program = self.start(VM, "out.cbc")
        self.assertIn("out.cbc", Path(f"/proc/{program.pid}/maps").read_text(), "copied with no writer in sight")
        os.utime(self.folder / "out.cbc")
        self.assert_survives(program, "out.cbc")

    def test_by_the_program_itself(self) -> None:
        self.module("itself", 'ok = file:write_file("out.cbc", "next"), io:put_chars(string:titlecase("on"))')
        self.pack("itself.erl")
        self.assertEqual(self.output(VM, "out.cbc"), "On")

    def test_the_library_of_a_script(self) -> None:
        for name in ("bin/clause-vm", "lib/clause/otp.cbc"):
            (self.folder / name).parent.mkdir(parents=True)
            shutil.copy(Path(VM).parents[1] / name, self.folder / name)
        self.module("waits", WAITS)
        self.assert_survives(self.start("bin/clause-vm", "waits.erl"), "lib/clause/otp.cbc")

    @unittest.skipUnless(os.geteuid() == 0, "only root can run a program as another user")
    def test_a_file_of_another_user(self) -> None:
        self.module("waits", WAITS)
        self.pack("waits.erl")
        shutil.copy(VM, self.folder)
        self.folder.chmod(0o755)
        program = self.start("./clause-vm", "out.cbc", user=NOBODY)
        deadline = time.monotonic() + 60
        while "out.cbc" in Path(f"/proc/{program.pid}/maps").read_text():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        self.assert_survives(program, "out.cbc")


class EarlyZeroTest(PackingCase):
    def test_a_zero_before_the_end_of_a_file_is_not_believed(self) -> None:
        """Linux 5.9 and 5.10 can give one to preadv2 with RWF_NOWAIT. strace plays that kernel."""
        self.write("file", "contents")
        self.module("reads", """{ok, File} = file:open("file", [read, raw]), Port = open_port({fd, 0, 1}, [in]),
                    Piped = receive {Port, {data, Data}} -> Data end,
                    io:format("~p", [{file:read(File, 99), file:pread(File, 3, 99), file:read_file("file"), Piped}])""")
        self.pack("reads.erl")
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"
        command = f"strace -f -o /dev/null -e trace=preadv2 -e inject=preadv2:retval=0 '{VM}' out.cbc < file"
        self.assertEqual(self.output("sh", "-c", command),
                         '{{ok,"contents"},{ok,"tents"},{ok,<<"contents">>},"contents"}')
