"""clause-vm runs source, escripts and .beam files with no Erlang installed, and its cache never shows."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packing import CLAUSE, VM, PackingCase

HELLO = '#!/usr/bin/env clause-vm\nmain(Args) -> io:format("~p~n", [Args]).\n'


class ScriptCase(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.environment["PATH"] = os.environ["CLAUSE_BIN"]

    def errors(self, *command: str, status: int) -> str:
        done = self.execute(*command)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        return done.stderr

    def entries(self) -> dict[Path, int]:
        """The cache's entries, each with its inode, which changes if it is written again."""
        return {path: path.stat().st_ino for path in (self.folder / "cache/clause/scripts").glob("*")}


class InputTest(ScriptCase):
    def test_a_shebang_script_gets_every_argument(self) -> None:
        self.write("tool", HELLO)
        (self.folder / "tool").chmod(0o755)
        self.assertEqual(self.output("./tool", "--help", "-e", "a b"), '["--help","-e","a b"]\n')

    def test_module_and_export_are_optional(self) -> None:
        body = 'main(_) -> io:format("~s ~s ~w ~s", [?MODULE, ?FILE, ?LINE, escript:script_name()]).\n'
        for name, head, module, line in [("bare.erl", "", "bare__escript", 1), ("named", "-module(m).\n", "m", 2),
                                         ("full.erl", "#!x\n-module(f).\n-export([main/1]).\n", "f", 4)]:
            self.write(name, head + body)
            self.assertEqual(self.output(VM, name), f"{module} {name} {line} {name}")

    def test_source_from_any_editor(self) -> None:
        source = '#!x\nmain(_) ->\n  io:format("~w", ["é\n"]).\n'
        (self.folder / "windows").write_bytes(source.replace("\n", "\r\n").encode("utf-8-sig"))
        (self.folder / "latin").write_bytes(source.replace("\n", "\n%% coding: latin-1\n", 1).encode("latin-1"))
        self.assertEqual([self.output(VM, name) for name in ("windows", "latin")], ["[233,10]"] * 2)

    def test_source_through_a_pipe_and_input_left_to_the_script(self) -> None:
        self.write("echo", 'main(_) -> io:put_chars(io:get_line("")).')
        for file, given, expected in [("/dev/stdin", HELLO, "[]\n"), ("echo", "line\n", "line\n")]:
            self.assertEqual(subprocess.check_output([VM, file], input=given, text=True, cwd=self.folder,
                                                     env=self.environment, timeout=300), expected)

    def test_library_headers_on_load_and_object_code(self) -> None:
        self.write("s", '-module(s).\n-include_lib("kernel/include/file.hrl").\n-on_load(up/0).\n'
                        "up() -> persistent_term:put(k, 1).\n"
                        "main(_) -> {s, _, _} = code:get_object_code(s),\n"
                        '  io:format("~w ~w", [persistent_term:get(k), #file_info.size]).')
        self.assertEqual(self.output(VM, "s"), "1 2")

    def test_beam_files_and_escripts_that_hold_code(self) -> None:
        self.module("tool", 'io:format("~s", [_Args])')
        self.module("other", "{ok, Text} = file:read_file(code:priv_dir(app) ++ \"/data\"), io:put_chars(Text)")
        self.output(VM, "-e", """
            [{ok, _, Tool}, {ok, _, Other}] = [compile:file(M, [binary]) || M <- [tool, other]],
            ok = file:write_file("tool.beam", Tool),
            ok = escript:create("one", [shebang, {beam, Tool}]),
            Files = [{"app/ebin/other.beam", Other}, {"app/ebin/app.app", <<"{application, app, []}.">>},
                     {"app/priv/data", <<"data">>}],
            ok = escript:create("many", [shebang, {emu_args, "-escript main other"}, {archive, Files, []}])""")
        self.assertEqual([self.output(VM, name, "x") for name in ("tool.beam", "one", "many", "many")],
                         ["x", "x", "data", "data"])

    def test_the_flags_line_extends_the_code_path(self) -> None:
        self.module("helper", 'io:put_chars("found")')
        self.output(VM, "-e", 'file:make_dir("lib"), {ok, _} = compile:file(helper, [{outdir, "lib"}])')
        self.write("s", "#!x\n%%! -pa lib\nmain(A) -> helper:main(A).")
        self.assertEqual(self.output(VM, "s"), "found")

    def test_the_flags_line_sets_variables_and_the_printable_range(self) -> None:
        self.write("s", '#!x\n%%! +pc unicode -env COLOUR red\n'
                        'main(_) -> io:format("~s ~tp", [os:getenv("COLOUR"), [955]]).')
        self.assertEqual(self.output(VM, "s"), 'red "λ"')

    def test_the_header_is_read_as_escript_reads_it(self) -> None:
        body = 'main(_) -> io:format("~w ~s", [?LINE, os:getenv("COLOUR")]).'
        for header in ("#!x\n\n%%! -env COLOUR red\n", "@echo off\n%%! -env COLOUR red\n%\0\n"):
            self.write("s.escript", header + body)
            self.pack("s.escript")
            self.assertEqual([self.output(VM, name) for name in ("s.escript", "out.cbc")], ["4 red"] * 2)

    def test_a_coding_comment_may_follow_the_header(self) -> None:
        for header in ("%% -*- erlang -*-\n%%! +A1\n", "%% -*- erlang -*-\n-export([main/1]).\n"):
            source = f'#!x\n{header}%% coding: latin-1\nmain(_) -> io:write("Ã©").\n'
            (self.folder / "s").write_bytes(source.encode("latin-1"))
            self.pack("s")
            self.assertEqual([self.output(VM, name) for name in ("s", "out.cbc")], ["[195,169]"] * 2)

    def test_pack_takes_the_same_source(self) -> None:
        self.write("bare.erl", "\ufeffmain(_) -> io:format(\"~w\", [{?LINE, marked:line()}]).\r\n")
        self.write("marked.erl", "\ufeff-module(marked).\r\n-export([line/0]).\r\nline() -> ?LINE.\r\n")
        self.pack("bare.erl", "marked.erl")
        self.assertEqual(self.output(VM, "out.cbc"), "{1,3}")

    def test_pack_and_golden_compile_without_erlang(self) -> None:
        self.module("case1", 'io:put_chars("hi")')
        self.write("case1.out", "hi")
        self.pack("case1.erl")
        self.assertEqual(self.output(VM, "out.cbc"), "hi")
        (self.folder / "tools").mkdir()
        (self.folder / "tools/sh").symlink_to("/bin/sh")
        self.environment["PATH"] = str(self.folder / "tools")
        self.assertEqual(self.output(CLAUSE, "golden", "case1.erl"), "1 passed, 0 failed, 0 skipped\n")


class MistakeTest(ScriptCase):
    def test_errors_name_file_line_and_column(self) -> None:
        self.write("bad.hrl", "\n-record(.\n")
        self.write("s", '#!x\n-include("bad.hrl").\nmain(_) ->\n\tio:format(Nothing).\n')
        errors = self.errors(VM, "s", status=127)
        self.assertIn("bad.hrl:2:9: syntax error", errors)
        self.assertIn("s:4:12: variable 'Nothing' is unbound\n  | \tio:format(Nothing).\n  | \t          ^\n", errors)
        self.assertEqual(self.entries(), {})

    def test_warnings_are_repeated_from_the_cache(self) -> None:
        self.write("s", "main(Unused) -> ok.")
        for _ in range(2):
            self.assertIn("s:1:6: Warning: variable 'Unused' is unused", self.errors(VM, "s", status=0))

    def test_an_exception_names_its_line(self) -> None:
        self.write("s", "#!x\nmain(_) ->\n  error(oops).")
        self.assertRegex(self.errors(VM, "s", status=127), r"oops\n.*main/1 \(s(:|, line )3\)")

    def test_what_cannot_be_run(self) -> None:
        for name, text, status, message in [
            ("empty", "", 127, "main/1 undefined"), ("taken", "-module(file).\nmain(_) -> ok.", 127, "is taken"),
            ("picture", "\0\1\2", 1, "not a .cbc file"), ("text.cbc", HELLO, 1, "not a .cbc file"),
            ("text.beam", "text", 1, "not a .beam file"), ("cut", "#!x\nFOR1", 1, "truncated"),
            ("zip", "#!x\nPK\3\4", 127, "zip"),
        ]:
            with self.subTest(name):
                self.write(name, text)
                self.assertIn(message, self.errors(VM, name, status=status))

    def test_a_missing_library_is_named(self) -> None:
        self.write("s", HELLO)
        (self.folder / "bin").mkdir()
        self.assertIn("lib/clause/otp.cbc: No such", self.errors(shutil.copy(VM, self.folder / "bin"), "s", status=1))


class CacheTest(ScriptCase):
    def test_it_is_used_until_the_script_or_a_header_changes(self) -> None:
        def run_after_writing(name: str, text: str) -> str:
            self.write(name, text)
            os.utime(self.folder / name, (0, 0))
            return self.output(VM, "in/s")

        self.write("in/outer.hrl", '-include("inner.hrl").')
        self.write("in/inner.hrl", '-define(X, "a").')
        self.assertEqual(run_after_writing("in/s", '-include("outer.hrl").\nmain(_) -> io:put_chars([?X, $1]).'), "a1")
        entries = self.entries()
        self.assertEqual((self.output(VM, "in/s"), self.entries(), len(entries)), ("a1", entries, 1))
        self.assertEqual(run_after_writing("in/inner.hrl", '-define(X, "b").'), "b1")
        self.assertEqual(run_after_writing("in/s", '-include("outer.hrl").\nmain(_) -> io:put_chars([?X, $2]).'), "b2")

    def test_a_header_that_moves_with_the_folder_or_the_libraries(self) -> None:
        self.write("s", '#!x\n%%! -pa kit/ebin\n-include_lib("kit/include/x.hrl").\nmain(_) -> io:put_chars(?X).')
        for place in "ab":
            self.write(f"{place}/kit/ebin/kit.app", "")
            self.write(f"{place}/kit/include/x.hrl", f'-define(X, "{place}").')
        for place in "aba":
            self.assertEqual(subprocess.check_output([VM, self.folder / "s"], cwd=self.folder / place, text=True,
                                                     env=self.environment, timeout=300), place)

    def test_a_header_found_through_a_variable(self) -> None:
        self.write("s", '-include("$PLACE/x.hrl").\nmain(_) -> io:put_chars(?X).')
        for place in "ab":
            self.write(f"{place}/x.hrl", f'-define(X, "{place}").')
            self.environment["PLACE"] = str(self.folder / place)
            self.assertEqual(self.output(VM, "s"), place)

    def test_the_first_run_starts_from_the_same_state(self) -> None:
        self.write("s", 'main(_) -> io:format("~w", [{self(), erlang:system_info(atom_count), erlang:loaded()}]).')
        self.assertEqual(self.output(VM, "--schedulers", "1", "s"), self.output(VM, "--schedulers", "1", "s"))

    def test_a_damaged_entry_is_replaced(self) -> None:
        self.write("s", HELLO)
        self.output(VM, "s")
        [entry] = self.entries()
        sound = entry.read_bytes()
        for damaged in (b"", sound[:len(sound) // 2], sound.replace(b"main", b"mein")):
            entry.write_bytes(damaged)
            self.assertEqual((self.output(VM, "s"), entry.read_bytes()), ("[]\n", sound))

    def test_a_folder_that_others_can_use_is_left_alone(self) -> None:
        self.write("s", HELLO)
        self.write("t", 'main(_) -> io:put_chars("planted").')
        self.output(VM, "s")
        [entry] = self.entries()
        self.assertEqual((entry.parent.stat().st_mode & 0o777, entry.stat().st_mode & 0o777), (0o700, 0o600))
        self.output(VM, "t")
        [planted] = self.entries().keys() - {entry}
        planted.replace(entry)
        entry.parent.chmod(0o777)
        entries = self.entries()
        self.assertEqual((self.output(VM, "s"), self.entries()), ("[]\n", entries))

    def test_no_cache_is_needed(self) -> None:
        self.write("s", HELLO)
        self.write("cache", "a file")
        self.assertEqual(self.output(VM, "s"), "[]\n")
        self.environment = {}
        self.assertEqual(self.output(VM, "s"), "[]\n")

    def test_old_entries_make_room(self) -> None:
        self.write("s", HELLO)
        folder = self.folder / "cache/clause/scripts"
        folder.mkdir(0o700, parents=True)
        for age in range(1005):
            (folder / str(age)).touch()
            os.utime(folder / str(age), (10_000 - age, 10_000 - age))
        self.output(VM, "s")
        self.assertEqual((len(self.entries()), (folder / "998").exists()), (1000, True))
        os.truncate(folder / "0", 300 << 20)
        os.utime(folder / "0", (10_000, 10_000))
        self.output(VM, "./s")
        self.assertEqual(len(self.entries()), 2)

    def test_runs_at_the_same_time(self) -> None:
        self.write("s", HELLO)
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(lambda _: self.output(VM, "s"), range(4))), ["[]\n"] * 4)
        self.assertEqual(len(self.entries()), 1)


class ExpressionTest(ScriptCase):
    def test_the_value_is_printed_unless_it_is_ok(self) -> None:
        for words, expected in [(["-e", "1 + 2"], "3\n"), (["--no-jit", "-e", "-1."], "-1\n"),
                                (["-e", 'io:put_chars("é") % comment'], "é"),
                                (["-e", "X = Args, X", "--help", "-e"], '["--help","-e"]\n')]:
            self.assertEqual(self.output(VM, *words), expected)

    def test_mistakes(self) -> None:
        for text, message in [("1 +* 2", "-e:1:4: syntax error"), ("1,\n X", "-e:2:2: variable 'X' is unbound"),
                              ('"open', "unterminated string"), ("1 / 0", "arithmetic"), ("", "syntax error")]:
            self.assertIn(message, self.errors(VM, "-e", text, status=127))
        for words in (["-e"], ["-e1", "file"]):
            self.assertIn("--help", self.errors(VM, *words, status=2))
        self.errors(VM, "-e", "halt(3)", status=3)
