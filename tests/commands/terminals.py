"""What the tests at a terminal share: a program on a pseudo-terminal, and a way to type at it."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
from typing import Any

from packing import CLAUSE, VM, PackingCase

UP, LEFT, BACKSPACE = "\x1b[A", "\x1b[D", "\x7f"
CTRL_A, CTRL_C, CTRL_D, CTRL_G, CTRL_O, CTRL_R, CTRL_Z = "\x01", "\x03", "\x04", "\x07", "\x0f", "\x12", "\x1a"
COLOURS = re.compile(rb"\x1b\[[0-9;]*m")
RELEASE = 'io:put_chars(erlang:system_info(otp_release)), halt()'


def release_of(*command: str) -> int:
    return int(subprocess.check_output([*command, RELEASE], stdin=subprocess.DEVNULL, timeout=120))


# That of the libraries of scripts, and that of erl and `clause repl`.
SCRIPT_RELEASE = release_of(VM, "-e")
ERL_RELEASE = release_of(CLAUSE, "exec", "erl", "-noshell", "-eval")


class TerminalCase(PackingCase):
    def start(self, *command: str, **variables: str) -> None:
        self.terminal, self.theirs = os.openpty()
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.close, self.theirs)
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 100, 0, 0))
        self.first_mode = self.mode()
        self.unread = self.transcript = b""
        environment = {**self.environment, "HOME": str(self.folder), "XDG_STATE_HOME": "", "TERM": "xterm", **variables}
        self.program = self.enterContext(subprocess.Popen(
            ["setsid", "--ctty", *command], stdin=self.theirs, stdout=self.theirs, stderr=self.theirs, cwd=self.folder,
            env=environment))
        self.addCleanup(self.program.kill)

    def mode(self) -> list[Any]:
        return termios.tcgetattr(self.terminal)

    def await_echo(self, wanted: bool) -> None:
        deadline = time.monotonic() + 60
        while bool(self.mode()[3] & termios.ECHO) != wanted:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def type(self, keys: str, *expected: str) -> None:
        """Press the keys, and wait until each of the texts has appeared, in order."""
        os.write(self.terminal, keys.encode())
        for text in expected:
            while text.encode() not in self.unread:
                self.assertTrue(select.select([self.terminal], [], [], 60)[0], f"no {text!r} in {self.unread!r}")
                shown = os.read(self.terminal, 4096)
                self.transcript += shown
                self.unread = COLOURS.sub(b"", self.unread + shown)
            self.unread = self.unread.split(text.encode(), 1)[1]

    def assert_ends(self, status: int) -> None:
        self.assertEqual(self.program.wait(60), status)
        self.assertEqual(self.mode(), self.first_mode, "the terminal was not restored")
