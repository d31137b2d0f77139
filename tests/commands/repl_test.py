"""`clause repl`, at a terminal and behind a pipe."""

import os
import select
import subprocess

from packing import CLAUSE, PackingCase

UP, LEFT, CTRL_C, CTRL_D = "\x1b[A", "\x1b[D", "\x03", "\x04"


class ReplTest(PackingCase):
    def start(self) -> None:
        self.terminal, theirs = os.openpty()
        self.addCleanup(os.close, self.terminal)
        environment = {**self.environment, "HOME": str(self.folder), "XDG_STATE_HOME": "", "TERM": "vt100"}
        self.repl = self.enterContext(subprocess.Popen(["setsid", "--ctty", CLAUSE, "repl"], stdin=theirs,
                                                       stdout=theirs, stderr=theirs, cwd=self.folder, env=environment))
        self.addCleanup(self.repl.kill)
        os.close(theirs)
        self.type("", "1> ")

    def type(self, keys: str, *expected: str) -> None:
        """Press the keys, and wait until each of the texts has appeared, in order."""
        os.write(self.terminal, keys.encode())
        shown = b""
        for text in expected:
            while text.encode() not in shown:
                self.assertTrue(select.select([self.terminal], [], [], 60)[0], f"no {text!r} in {shown!r}")
                shown += os.read(self.terminal, 4096)
            shown = shown.split(text.encode(), 1)[1]

    def test_editing_completion_and_history(self) -> None:
        self.start()
        self.type(f"X = 6 * .{LEFT}7\r", "42\r\n", "2> ")
        self.type('list\t', "s:")
        self.type('rev\t', "erse(")
        self.type('"é!").\r', '"!é"', "3> ")
        self.type(CTRL_D)
        self.assertEqual(self.repl.wait(60), 0)
        self.assertEqual((self.folder / ".local/state/clause/history").stat().st_mode & 0o077, 0)
        self.start()
        self.type(f"{UP}{UP}\r", "42\r\n", "2> ")
        self.type("halt(3).\r")
        self.assertEqual(self.repl.wait(60), 3)

    def test_ctrl_c_keeps_the_variables(self) -> None:
        self.start()
        self.type("X = 41.\r", "2> ")
        self.type("{dropped,\r", "\n", "2> ")
        self.type("too", "too")
        self.type(CTRL_C, "\n", "2> ")
        self.type('io:format("~w~n", [X * 2]), (fun Loop() -> Loop() end)().\r', "82")
        self.type(CTRL_C, "killed", "3> ")
        self.type("io:get_line([$n, $?]).\r", "n?")
        self.type("x", "x")
        self.type(CTRL_C, "4> ")
        self.type("{X + 1, io:get_line([$n, $?])}.\r", "n?")
        self.type("Joe\r", '{42,"Joe\\n"}', "5> ")

    def test_a_halt_while_a_line_is_being_read(self) -> None:
        self.start()
        self.type("timer:apply_after(200, erlang, halt, [4]).\r")
        self.assertEqual(self.repl.wait(60), 4)

    def test_commands_from_a_pipe(self) -> None:
        self.module("here", "found")
        commands = "rd(r, {a = 1}).\n#r{}.\n1 / 0.\n) .\nc(here).\nhere:main(\n[])."
        shown = subprocess.check_output([CLAUSE, "repl"], input=commands, text=True, cwd=self.folder, timeout=300)
        self.assertRegex(shown, r"(?s)#r\{a = 1\}\n.*arithmetic.*syntax error.*\{ok,here\}\nfound\n$")
