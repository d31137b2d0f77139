"""erl, iex, `rebar3 shell` and scripts at a terminal, which they leave as they found it."""

import os
import shutil
import signal
import subprocess
import unittest

from packing import CLAUSE, VM
from terminals import (BACKSPACE, CTRL_A, CTRL_C, CTRL_G, CTRL_O, CTRL_R, CTRL_Z, ERL_RELEASE, LEFT, SCRIPT_RELEASE, UP,
                       TerminalCase)


class ErlTest(TerminalCase):
    def start_erl(self, *flags: str, **variables: str) -> None:
        self.start(CLAUSE, "exec", "erl", *flags, **variables)
        self.type("", "Erlang/OTP", "1> ")

    def test_editing_and_history(self) -> None:
        self.start_erl()
        self.type(f"* 8{BACKSPACE}7.{CTRL_A}6 \r", "42\r\n", "2> ")
        self.type(f'length("日本é").{LEFT * 3}{BACKSPACE}\r', "2\r\n", "3> ")
        self.type(UP, "length")
        self.type(UP, "* 7")
        self.type("\r", "42\r\n", "4> ")
        self.type(f"{CTRL_R}len", "gth")
        if ERL_RELEASE >= 26:
            self.type("\r", "length")  # This only ends the search.
        self.type("\r", "2\r\n", "5> ")
        self.type("{io:columns(), is_pid(whereis(user_drv))}.\r", "{{ok,100},true}", "6> ")
        self.type("q().\r")
        self.assert_ends(0)

    def test_job_control(self) -> None:
        self.start_erl()
        self.type("X = 1, timer:sleep(infinity).\r", "infinity")
        self.type(CTRL_G, "--> ")
        self.type("s\r", "--> ")
        self.type("c\r", "1> ")
        self.type("X = 2, X * 21.\r", "42\r\n", "2> ")
        self.type(CTRL_G, "--> ")
        self.type("q\r")
        self.assert_ends(0)

    def test_the_break_menu(self) -> None:
        self.start_erl()
        self.type("6 * ", "6 *")
        self.type(CTRL_C, "BREAK")
        self.type("p", "(user_drv)")
        self.type("c7.\r", "42\r\n", "2> ")
        self.type(CTRL_C, "BREAK")
        self.type(CTRL_C)
        self.assert_ends(0)

    def test_a_password_is_not_shown(self) -> None:
        self.start_erl()
        self.type('io:format("~c?", [$n]), length(io:get_password(standard_io)).\r', "n?")
        self.type("made-up\r", "7\r\n", "2> ")
        self.assertNotIn(b"made-up", self.transcript)

    def test_every_way_out_restores_the_terminal(self) -> None:
        for command, status in ("halt(3, [{flush, false}])", 3), ("halt([$x])", 1), ("halt(abort)", -signal.SIGABRT):
            self.start_erl()
            self.type(f"{command}.\r")
            self.assert_ends(status)
        for number, status in (signal.SIGTERM, 0), (signal.SIGINT, -signal.SIGINT), (signal.SIGUSR2, -signal.SIGUSR2):
            self.start_erl()
            self.program.send_signal(number)
            self.assert_ends(status)

    def test_a_stop_while_the_shell_starts_is_no_error(self) -> None:
        for _ in range(10):
            self.start(CLAUSE, "exec", "erl", "-s", "init", "stop")
            self.assert_ends(0)
            os.write(self.theirs, b"the end")
            self.type("", "the end")
            self.assertNotIn(b"ERROR", self.transcript)

    def test_ctrl_z_lends_the_terminal_back(self) -> None:
        self.start("sh", "-mc", f"'{CLAUSE}' exec erl; echo stopped; read line; fg")
        self.type("", "1> ")
        self.type(CTRL_Z, "stopped")
        self.assertEqual(self.mode(), self.first_mode)
        self.type("\n")
        self.await_echo(False)
        self.type("halt(6).\r")
        self.assert_ends(6)

    def test_a_dumb_terminal_gets_a_plain_shell(self) -> None:
        self.start(CLAUSE, "exec", "erl", TERM="dumb")
        self.type("6 * 7.\n", "42\r\n", "2> ")
        self.assertEqual((self.mode(), b"\x1b" in self.transcript), (self.first_mode, False))

    @unittest.skipIf(ERL_RELEASE < 26, "OTP 25 has no such key")
    def test_an_editor_gets_the_terminal(self) -> None:
        self.write("editor", "#!/bin/sh\necho editing; read line; echo \"$line\" > \"$1\"\n")
        (self.folder / "editor").chmod(0o755)
        self.start_erl(VISUAL=str(self.folder / "editor"))
        self.type(CTRL_O, "editing")
        self.type("6 * 7.\n", "6 * 7.", "6 * 7.")
        self.type("\r", "42\r\n")


class ToolsTest(TerminalCase):
    @unittest.skipUnless(shutil.which("iex") and ERL_RELEASE >= 26, "Elixir is not installed")
    def test_iex(self) -> None:
        self.start(CLAUSE, "exec", "iex")
        self.type("", "iex(1)> ")
        self.type("Enum.rever\t", "se")
        self.type(f"([1, ]){LEFT * 2}2\r", "[2, 1]", "iex(2)> ")
        self.type(UP, "reverse")
        self.type("\r", "[2, 1]", "iex(3)> ")
        self.type(CTRL_C, "BREAK")
        self.type(CTRL_C)
        self.assert_ends(0)

    @unittest.skipUnless(shutil.which("rebar3") and ERL_RELEASE == 25, "Debian's rebar3 has a shell only on OTP 25")
    def test_rebar3_shell(self) -> None:
        self.write("src/tool.app.src", '{application, tool, [{vsn, "1"}, {applications, [kernel, stdlib]}]}.')
        self.write("src/tool.erl", "-module(tool).\n-export([answer/0]).\nanswer() -> 42.\n")
        self.start(CLAUSE, "exec", "rebar3", "shell")
        self.type("", "1> ")
        self.type(f"tool:answer(.{LEFT})\r", "42\r\n", "2> ")
        self.type("halt(5).\r")
        self.assert_ends(5)


class ScriptTest(TerminalCase):
    def test_a_password(self) -> None:
        self.start(VM, "-e", 'io:format("?"), Secret = io:get_password(), {length(Secret), io:get_line("name? ")}')
        self.await_echo(False)
        self.type("made-up\n", "name? ")
        self.type("Joe\n", "Joe", '{7,"Joe\\n"}')
        self.assertNotIn(b"made-up", self.transcript)
        self.assert_ends(0)

    def test_ctrl_c_in_a_password(self) -> None:
        self.start(VM, "-e", "io:get_password()")
        self.await_echo(False)
        self.type(CTRL_C)
        self.assert_ends(-signal.SIGINT)

    @unittest.skipIf(SCRIPT_RELEASE < 28, "raw mode came with OTP 28")
    def test_raw_mode(self) -> None:
        self.start(VM, "-e", """ok = io:setopts([binary]), ok = shell:start_interactive({noshell, raw}),
                                Key = io:get_chars("key?", 1), ok = shell:start_interactive({noshell, cooked}),
                                {Key, io:get_line("line?")}""")
        self.type("", "key?")
        self.type("y", "line?")
        self.type("text\n", '{<<"y">>,<<"text\\n">>}')
        self.assert_ends(0)

    @unittest.skipIf(SCRIPT_RELEASE < 26, "start_interactive/0 came with OTP 26")
    def test_a_shell_gets_the_input_that_its_script_has_left(self) -> None:
        script = 'io:put_chars(io:get_line("")), ok = shell:start_interactive(), timer:sleep(infinity)'
        shown = subprocess.check_output([VM, "-e", script], input="first\n6 * 7.\nhalt().\n", text=True,
                                        cwd=self.folder, env={**os.environ, "HOME": str(self.folder)}, timeout=120)
        self.assertRegex(shown, r"(?s)^first\n.*1> 42\n")
