"""`clause repl`, at a terminal and behind a pipe."""

import subprocess
import unittest

from packing import CLAUSE
from terminals import CTRL_C, CTRL_D, ERL_RELEASE, LEFT, UP, TerminalCase


class ReplTest(TerminalCase):
    def start_repl(self, *inputs: str) -> None:
        self.start(CLAUSE, "repl", *inputs)
        self.type("", "1> ")

    def piped(self, commands: str, *inputs: str) -> str:
        return subprocess.check_output([CLAUSE, "repl", *inputs], input=commands, text=True, cwd=self.folder,
                                       env={**self.environment, "HOME": str(self.folder)}, timeout=300)

    def test_editing_completion_and_history(self) -> None:
        self.start_repl()
        self.type(f"X = 6 * .{LEFT}7\r", "42\r\n", "2> ")
        self.type('lists\t', ":")
        self.type('rev\t', "erse")
        self.type(f'{LEFT * 20}{CTRL_D * 20}lists:reverse("é!").\r', '"!é"', "3> ")
        self.type(CTRL_D)
        self.assert_ends(0)
        self.assertEqual((self.folder / ".local/state/clause/commands").stat().st_mode & 0o077, 0)
        self.start_repl()
        self.type(UP, "reverse")
        self.type(UP, "* 7")
        self.type("\r", "42\r\n", "2> ")
        self.type("halt(3).\r")
        self.assert_ends(3)

    def test_answers_to_a_program_stay_out_of_the_history(self) -> None:
        self.start_repl()
        self.type("length(io:get_line([$n, $?])).\r", "n?")
        self.type("made-up\r", "8\r\n", "2> ")
        self.type("tuple_size(io:read([$n, $?])).\r", "n?")
        self.type("madeup.\r", "2\r\n", "3> ")
        self.type(CTRL_D)
        self.assert_ends(0)
        history = (self.folder / ".local/state/clause/commands").read_text()
        self.assertEqual((history.count("\n"), history.count("made")), (2, 0), history)

    def test_ctrl_c_keeps_the_variables(self) -> None:
        self.start_repl()
        self.type("X = 41.\r", "2> ")
        self.type("{dropped,\r", "\n")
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
        self.start_repl()
        self.type("timer:apply_after(200, erlang, halt, [4]).\r")
        self.assert_ends(4)

    def test_commands_from_a_pipe(self) -> None:
        self.module("here", "found")
        shown = self.piped("rd(r, {a = 1}).\n#r{}.\n1 / 0.\n) .\nc(here).\nhere:main(\n[]).\n")
        self.assertRegex(shown, r"(?s)#r\{a = 1\}\n.*arithmetic.*syntax error.*\{ok,here\}\n.*found\n")

    def test_a_project_and_a_packed_file(self) -> None:
        self.module("tool", 'io:format("main ran~n")', "-export([answer/0]).\nanswer() -> 6 * 7.")
        self.write("project/rebar.config", "")
        self.write("project/_build/default/lib/tool/ebin/tool.app", '{application, tool, [{vsn, "1"}]}.')
        self.output("erlc", "-o", "project/_build/default/lib/tool/ebin", "tool.erl")
        self.assertRegex(self.piped("{tool:answer(), application:load(tool)}.\n", "project"), r"\{42,ok\}")
        self.pack("tool.erl")
        shown = self.piped("tool:answer().\n", "out.cbc")
        self.assertEqual(("> 42\n" in shown, "main ran" in shown), (True, False), shown)

    def test_inputs_that_cannot_be_loaded(self) -> None:
        self.module("tool")
        for name, complaint in ("missing", "no such file"), (".", "build the project"), ("tool.erl", "pack this one"):
            done = self.execute(CLAUSE, "repl", name)
            self.assertEqual((done.returncode, complaint in done.stderr), (1, True), done.stderr)

    @unittest.skipIf(ERL_RELEASE < 27, "older libraries have their documentation in a package of its own")
    def test_documentation(self) -> None:
        self.assertIn("last element", self.piped("h(lists, last).\n"))
