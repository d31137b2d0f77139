"""`clause pack` and `clause inspect`, on single files, escripts and applications."""

import subprocess
import zipfile
from pathlib import Path

from packing import CLAUSE, VM, PackingCase

ECHO = 'io:format("~p~n", [_Args])'


class PackTest(PackingCase):
    def application(self, name: str, dependencies: str = "", body: str = "ok") -> None:
        self.module(name, body)
        self.write(f"lib/{name}/ebin/{name}.app", f"% a {{comment\n{{application, '{name}', [{{description, \"}}\"}},"
                   f'{{env, [{{vsn, "no"}}]}}, {{vsn, "2.0"}}, {{applications, [{dependencies}]}}]}}.')
        self.output("erlc", "-o", f"lib/{name}/ebin", f"{name}.erl")

    def applications(self) -> set[str]:
        lines = self.output(CLAUSE, "inspect", "out.cbc").splitlines()
        return {line.split()[1].rstrip(":") for line in lines if line.startswith("application")}

    def test_the_bytes_are_the_same_with_a_cold_warm_damaged_or_unusable_cache(self) -> None:
        self.module("tool")
        self.output("erlc", "tool.erl")

        def packed() -> bytes:
            self.pack("tool.beam")
            return (self.folder / "out.cbc").read_bytes()

        cold = packed()
        self.assertTrue(packed() == cold)
        entries = list((self.folder / "cache").rglob("*.cbc"))
        self.assertEqual(len(entries), 3)
        for entry in entries:
            entry.write_bytes(entry.read_bytes()[:-20] + bytes(20))
        self.assertTrue(packed() == cold)
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "tool.erl")
        self.assertTrue(packed() == cold)

    def test_a_changed_library_is_lowered_again(self) -> None:
        self.module("tool", "kit:main([])")
        for word in ("old", "new"):
            self.application("kit", body=f'io:put_chars("{word}")')
            self.pack("--lib", "lib", "tool.erl")
            self.assertEqual(self.output(VM, "out.cbc"), word)

    def test_applications_come_by_import_atom_dependency_or_request(self) -> None:
        for name in ("called", "named", "below", "asked", "unused"):
            self.application(name, "below" if name == "called" else "")
        self.module("tool", "called:main([{named, i}])")
        self.assertEqual(self.pack("--lib", "lib", "--app", "asked", "tool.erl"), "")
        self.assertEqual(self.applications(), {"erts", "kernel", "stdlib", "called", "named", "below", "asked"})

    def test_the_entry_point_of_a_folder_is_outside_its_dependencies(self) -> None:
        self.application("kit")
        self.application("tool", "kit", 'io:put_chars(element(2, file:read_file(code:priv_dir(tool) ++ "/a/b")))')
        self.write("lib/tool/priv/a/b", "from priv")
        self.pack("lib")
        self.assertEqual(self.output(VM, "out.cbc"), "from priv")
        self.assertIn("lib/tool-2.0/priv/a/b\n", self.output(CLAUSE, "inspect", "--files", "out.cbc"))
        self.application("other")
        self.assert_refused("several modules export main/1 (other, tool)", "lib")
        self.pack("--main", "other", "lib")
        self.assertEqual(self.output(VM, "out.cbc"), "")

    def test_an_erlang_module_with_an_elixir_name_needs_no_elixir(self) -> None:
        self.module("tool", "'Elixir.Kit':greet()")
        self.write("Elixir.Kit.erl", "-module('Elixir.Kit').\n-export([greet/0]).\ngreet() -> io:put_chars(\"hi\").\n")
        self.pack("tool.erl", "Elixir.Kit.erl")
        self.assertEqual(self.output(VM, "out.cbc"), "hi")

    def test_a_damaged_beam_is_reported_when_it_is_asked_for(self) -> None:
        self.module("tool", "code:get_object_code(tool)")
        self.pack("tool.erl")
        packed = self.folder / "out.cbc"
        packed.write_bytes(packed.read_bytes().replace(b"BEAMAtU8", b"BEAMAtU9"))
        done = subprocess.run([VM, packed], capture_output=True, text=True, timeout=60)
        self.assertEqual((done.returncode, done.stderr.count("\n")), (1, 1), done.stderr)
        self.assertIn("damaged", done.stderr)

    def test_escripts_of_each_kind(self) -> None:
        self.write("bare", "#!/usr/bin/env escript\nmain(_Args) ->\n" + ECHO + ", 3 = ?LINE.\n")
        self.write("named.escript", "#!/usr/bin/env escript\r\n%% -module(no).\r\n-module(yes).\r\nmain(_Args) -> "
                   + ECHO + ".\r\n")
        self.module("inner", ECHO + ', {ok, [["1", "2"]]} = init:get_argument(size)')
        self.output("erlc", "inner.erl")
        header = b"#!/usr/bin/env escript\n%% a comment\n%%! +sbtu -size 1 2 +A 1 -escript main inner\n"
        (self.folder / "compiled").write_bytes(header + (self.folder / "inner.beam").read_bytes())
        with zipfile.ZipFile(self.folder / "inner.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(self.folder / "inner.beam", "inner.beam")
        (self.folder / "zipped").write_bytes(header + (self.folder / "inner.zip").read_bytes())
        for script in ("bare", "named.escript", "compiled", "zipped"):
            with self.subTest(script):
                self.pack(script)
                self.assertEqual(self.output(VM, "out.cbc", "a"), '["a"]\n')
        (self.folder / "cut").write_bytes((self.folder / "zipped").read_bytes()[:-30])
        self.assert_refused("cut: the zip archive is truncated", "cut")

    def test_shebang_and_standalone(self) -> None:
        self.module("tool", 'io:format("~p ~p", [_Args, erlang:system_info(schedulers)])')
        self.environment["PATH"] = f"{Path(VM).parent}:{self.environment['PATH']}"
        self.pack("--shebang", "tool.erl")
        self.assertRegex(self.output("./out.cbc", "--help"), r'^\["--help"\] \d+$')
        self.pack("--standalone", "tool.erl")
        self.environment = {"CLAUSE_FLAGS": " --schedulers  3"}
        self.assertEqual(self.output("./out.cbc", "--no-jit", "--", ""), '["--no-jit","--",[]] 3')
        self.assertIn("main: tool\n", self.output(CLAUSE, "inspect", "out.cbc"))

    def test_a_packed_library_serves_where_there_is_no_erlang(self) -> None:
        self.module("tool", 'io:format("~p", [?assertEqual(1, length(_Args))])',
                    '-include_lib("stdlib/include/assert.hrl").')
        self.output(CLAUSE, "pack-otp", "-o", "otp.cbc")
        self.environment["PATH"] = ""
        self.pack("--otp", "otp.cbc", "tool.erl")
        self.assertEqual(self.output(VM, "out.cbc", "a"), "ok")

    def test_warnings_name_what_cannot_work(self) -> None:
        self.module("native", "erl_ddll:loaded_drivers()")
        self.module("unreached", "erl_ddll:loaded_drivers()")
        self.module("tool", "native:main(erl_ddll:load(a, b)), erl_ddll:loaded_drivers(), lists:reverse(_Args, []), "
                    "lists:later(), gen_server:start({local, a}, b, [], []), rpc:call(node(), a, b, [])")
        self.assertEqual(self.pack("tool.erl", "native.erl", "unreached.erl").splitlines(), [
            "clause: warning: native calls erl_ddll:loaded_drivers/0, which Clause lacks",
            "clause: warning: tool calls erl_ddll:loaded_drivers/0, which Clause lacks",
            "clause: warning: tool calls erl_ddll:load/2, and so erl_ddll:try_load/3, which Clause lacks"])

    def test_a_client_gets_the_applications_under_it(self) -> None:
        self.environment["PATH"] = ""
        for call, names in [("ssl:start()", {"ssl"}), ("httpc:request(_Args)", {"inets", "ssl"}),
                            ("ssh:start()", {"ssh"})]:
            self.module("tool", call)
            self.pack("tool.erl")
            self.assertEqual((names | {"asn1", "crypto", "public_key"}) - self.applications(), set())
            self.assertEqual({"common_test", "dialyzer", "snmp"} & self.applications(), set())

    def test_bad_input_gets_one_line(self) -> None:
        self.write("nothing.erl", "-module(nothing).\n")
        self.module("tool")
        self.output("erlc", "tool.erl", "nothing.erl")
        beam = (self.folder / "tool.beam").read_bytes()
        newest_opcode = beam.index(b"Code") + 19
        (self.folder / "cut.beam").write_bytes(beam[:100])
        (self.folder / "new.beam").write_bytes(beam[:newest_opcode] + b"\xfa" + beam[newest_opcode + 1:])
        self.write("foreign.beam", "text")
        self.write("empty/notes.txt", "")
        self.assert_refused("absent.beam: No such file", "absent.beam")
        self.assert_refused("cut.beam: the .beam file is truncated", "cut.beam")
        self.assert_refused("foreign.beam: not a .beam file", "foreign.beam")
        self.assert_refused("unsupported instruction 250: the module needs a newer Clause", "new.beam")
        self.assert_refused("nothing does not export main/1", "nothing.beam")
        self.assert_refused("no module elsewhere", "--main", "elsewhere", "tool.beam")
        self.assert_refused("no such application", "--app", "elsewhere", "tool.beam")
        self.assert_refused("not an installation", "--otp", "empty", "tool.beam")
        self.assert_refused("no compiled modules", "empty")

    def test_a_compile_error_names_its_place(self) -> None:
        self.module("tool", "Unbound")
        done = self.execute(CLAUSE, "pack", "-o", "out.cbc", "tool.erl")
        self.assertEqual(done.returncode, 1)
        self.assertIn("tool.erl:4:16: variable 'Unbound' is unbound", done.stderr)

    def test_source_that_the_compiler_cannot_read_gets_one_line(self) -> None:
        self.module("tool")
        source = (self.folder / "tool.erl").read_text()
        (self.folder / "wide.erl").write_text(source, encoding="utf-16")
        self.assert_refused("wide.erl: not text in UTF-8", "wide.erl")
        self.assertEqual(self.execute(VM, "wide.erl").stderr, "clause-vm: wide.erl: not text in UTF-8\n")
        self.write("\udcff/tool.erl", source)
        self.assert_refused("needs a path in UTF-8", "\udcff/tool.erl")

    def test_a_renamed_source_file_keeps_its_module(self) -> None:
        self.module("tool", 'io:format("~s", [?MODULE])')
        (self.folder / "tool.erl").rename(self.folder / "tool (1).erl")
        self.pack("tool (1).erl")
        self.assertEqual(self.output(VM, "out.cbc"), "tool")

    def test_an_unknown_subcommand_is_named(self) -> None:
        done = self.execute(CLAUSE, "pakc")
        self.assertEqual((done.returncode, done.stderr), (2, "clause: pakc is not a subcommand (see --help)\n"))

    def test_libraries_older_than_the_compiler_are_refused(self) -> None:
        self.module("tool")
        self.output("erlc", "tool.erl")
        self.write("old/releases/start_erl.data", "12.3 24\n")
        (self.folder / "old/lib").mkdir()
        self.assert_refused("or later, but --otp names OTP 24", "--otp", "old", "tool.beam")
