"""`clause golden` must fail what is wrong: every other test depends on that."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree


class GoldenTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "group"
        self.folder.mkdir()

    def add_case(self, name: str, body: str, header: str = "", **files: str) -> None:
        source = f"{header}\n-module({name}).\n-export([main/1]).\nmain(Args) -> {body}.\n"
        for suffix, text in {"erl": source, **files}.items():
            (self.folder / f"{name}.{suffix}").write_text(text)

    def golden(self, *options: str, status: int) -> str:
        command = [f"{os.environ['CLAUSE_BIN']}/clause", "golden", *options, str(self.folder)]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def test_every_part_of_the_format(self) -> None:
        self.add_case("arguments", 'io:format("~p", [Args])', '%% args: a "b c" \'\'', out='["a","b c",[]]')
        self.add_case("input", 'io:put_chars(io:get_line(""))', "", **{"in": "one\ntwo\n", "out": "one\n"})
        self.add_case("status", "halt(3)", "%% status: 3", out="")
        self.add_case("script", "io:put_chars(Args)", sh="$PROGRAM abc | tr a-c x-z; ls", out="xyz")
        self.add_case("future", "not Erlang", "%% otp: 999")
        self.assertEqual(self.golden("--vm-flags", "", "--vm-flags=--schedulers 1", status=0),
                         "8 passed, 0 failed, 2 skipped\n")

    @unittest.skipUnless(shutil.which("elixir") and shutil.which("gleam"), "Elixir or Gleam is not installed")
    def test_cases_in_elixir_and_gleam(self) -> None:
        library = self.folder.parent / "say"
        (library / "src").mkdir(parents=True)
        (library / "gleam.toml").write_text('name = "say"\nversion = "1.0.0"\n')
        (library / "src/say.gleam").write_text('@external(erlang, "io", "put_chars")\npub fn text(it: String) -> Nil\n')
        for name, text in {
            "one.exs": '# args: a "b c"\n# status: 3\nCode.require_file("helper.exs", __DIR__)\nHelper.run()\n',
            "helper.exs": "defmodule Helper do\n  def run, do: (IO.inspect(System.argv()); System.halt(3))\nend\n",
            "two.gleam": '// status: 1\nimport say\npub fn main() {\n  say.text("hi")\n  panic\n}\n',
            "dependencies.toml": f'say = {{ path = "{library}" }}\n', "one.out": '["a", "b c"]\n', "two.out": "hi",
        }.items():
            (self.folder / name).write_text(text)
        otp = ["--otp", str(Path(shutil.which("elixir")).parent)]
        for options in ([], ["--oracle"]):
            self.assertEqual(self.golden(*otp, *options, status=0), "2 passed, 0 failed, 0 skipped\n")

    def test_a_case_can_stay_out_of_gc_stress_only(self) -> None:
        self.add_case("large", "ok", "%% no-gc-stress: it keeps a million cells", out="")
        self.add_case("small", "ok", out="")
        self.assertEqual(self.golden("--vm-flags=--jit-all --gc-stress", "--vm-flags=--jit-all", status=0),
                         "3 passed, 0 failed, 1 skipped\n")

    def test_cases_are_skipped_by_where_the_vm_runs(self) -> None:
        self.add_case("unix", "ok", "%% no-windows: it forks", out="")
        self.add_case("windows", "ok", "%% only-windows: it has drives", out="")
        self.add_case("native", "ok", "%% no-emulator: it measures time", out="")
        self.add_case("given", "ok", sh="$EXEC", out="other\n")
        vm = ["--vm", f"{os.environ['CLAUSE_BIN']}/clause-vm", "--exec", "echo other"]
        report = self.folder / "report.xml"
        for place, skipped in [([], {"windows"}), (["--on", "windows"], {"unix"}),
                               (["--on", "emulator"], {"windows", "native"})]:
            self.golden(*vm, *place, "--junit", str(report), status=0)
            cases = ElementTree.parse(report).iter("testcase")
            self.assertEqual({case.get("name") for case in cases if case.find("skipped") is not None}, skipped)

    def test_each_fault_is_reported_against_its_own_case(self) -> None:
        self.add_case("a_syntax", "(", out="")
        self.add_case("good", "ok", out="")
        self.add_case("hang", "ok", "%% timeout: 0.1", sh="sleep 100", out="")
        self.add_case("output", r'io:put_chars("a\n<b>\nc")', out="a\nb\nc\n")
        self.add_case("status", "halt(1)", out="")
        self.add_case("unrecorded", "ok")
        report = self.folder / "report.xml"
        output = self.golden("--junit", str(report), status=1)
        for expected in ["a_syntax: erlc failed", "hang: no end after 0.1 s", "2 - b\n", "2 + <b>\n",
                         "3 + c (no line feed)\n", "status: exit status 1, expected 0", "unrecorded: no transcript",
                         "1 passed, 5 failed"]:
            self.assertIn(expected, output)
        passed = [case.get("name") for case in ElementTree.parse(report).getroot() if case.find("failure") is None]
        self.assertEqual(passed, ["good"])

    def test_update_records_only_chosen_cases_that_end_as_expected(self) -> None:
        self.add_case("chosen", 'io:put_chars("new")', out="old")
        self.add_case("chosen_crash", 'io:put_chars("new"), halt(1)', out="old")
        self.add_case("other", 'io:put_chars("new")', out="old")
        self.golden("--oracle", "--update", "--filter", "group/chosen", status=1)
        self.assertEqual([file.read_text() for file in sorted(self.folder.glob("*.out"))], ["new", "old", "old"])

    def test_another_command_may_start_the_vm(self) -> None:
        self.add_case("wrapped", 'io:put_chars(os:getenv("WRAPPER"))', out="a b")
        vm = os.path.join(".", os.path.relpath(f"{os.environ['CLAUSE_BIN']}/clause-vm"))
        self.golden("--vm", f"env WRAPPER='a b' '{vm}'", status=0)

    def test_unusable_input_is_refused(self) -> None:
        self.assertIn("nor a folder that holds one", self.golden(status=1))
        self.add_case("header", "ok", "%% status: three")
        self.assertIn("header.erl:1: expected one number", self.golden(status=1))
        self.add_case("header", "ok", "%% no-gc-stress:")
        self.assertIn("header.erl:1: expected a reason", self.golden(status=1))
