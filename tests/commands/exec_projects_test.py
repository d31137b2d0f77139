"""mix, rebar3 and gleam work on the example projects under `clause exec`, and share what they build with OTP."""

import shutil
import unittest
from pathlib import Path

from packing import CLAUSE, PackingCase

EXAMPLES = Path(__file__).parents[2] / "examples"


class ExecProjectsTest(PackingCase):
    def copy_example(self, tool: str) -> None:
        shutil.copytree(EXAMPLES / tool, self.folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("_build", "build"))
        self.environment["HOME"] = str(self.folder)
        # A tool may not run on any OTP but the one that it was installed with.
        self.environment["PATH"] = f"{Path(shutil.which(tool) or tool).parent}:{self.environment['PATH']}"

    def on_clause(self, *command: str, status: int = 0) -> str:
        return self.output(CLAUSE, "exec", *command, status=status)

    @unittest.skipUnless(shutil.which("mix"), "Elixir is not installed")
    def test_mix(self) -> None:
        self.copy_example("mix")
        self.assertIn("Compiling 1 file", self.on_clause("mix", "compile"))
        self.assertEqual(self.output("mix", "compile"), "")
        report = self.on_clause("mix", "test", "--cover")
        self.assertRegex(report, r"(?s)2 (tests, 0 failures|passed).*100.00% \| Total")
        self.on_clause("mix", "format", "--check-formatted")

        self.on_clause("mix", "escript.build")
        self.assertEqual(self.on_clause("./shapes", "3x4"), self.output("./shapes", "3x4"))

        project = (self.folder / "mix.exs").read_text()
        self.write("mix.exs", project.replace("escript:", "releases: [shapes: [include_erts: false]], escript:"))
        self.on_clause("mix", "release")
        who = ("_build/dev/rel/shapes/bin/shapes", "eval", "IO.write(:erlang.system_info(:system_version))")
        self.assertIn("[clause-", self.on_clause(*who))
        self.assertNotIn("[clause-", self.output(*who))

    @unittest.skipUnless(shutil.which("mix"), "Elixir is not installed")
    def test_a_seeded_mix_leaves_the_sources_alone(self) -> None:
        self.copy_example("mix")
        source = self.folder / "lib/shapes.ex"
        modified = source.stat().st_mtime
        self.assertRegex(self.on_clause("--seed", "1", "mix", "test"), r"2 (tests, 0 failures|passed)")
        self.assertEqual(source.stat().st_mtime, modified)

    @unittest.skipUnless(shutil.which("rebar3"), "rebar3 is not installed")
    def test_rebar3(self) -> None:
        self.copy_example("rebar3")
        self.on_clause("rebar3", "compile")
        beam = self.folder / "_build/default/lib/wordcount/ebin/wordcount.beam"
        compiled = beam.stat().st_mtime_ns
        self.output("rebar3", "compile")
        self.assertEqual(beam.stat().st_mtime_ns, compiled)

        self.assertIn("1 tests, 0 failures", self.on_clause("rebar3", "eunit"))
        self.assertIn("All 1 tests passed", self.on_clause("rebar3", "ct"))
        self.assertIn("Release successfully assembled", self.on_clause("rebar3", "release"))
        release = self.folder / "_build/default/rel/wordcount"
        self.assertEqual(self.on_clause("env", f"ERL_ROOTDIR={release}", "erl", "-noshell", "-boot",
                                        f"{release}/releases/1.0.0/start", "-run", "wordcount", "main", "cat",
                                        "-s", "init", "stop"), "cat: 1\n")

        self.on_clause("rebar3", "xref")
        self.write("src/wrong.erl", "-module(wrong).\n-export([f/0]).\nf() -> lists:nothing(), 1 = length(g()).\n"
                   "g() -> atom.\n")
        self.assertIn("lists:nothing/0", self.on_clause("rebar3", "xref", status=1))
        # Dialyzer would take a minute over OTP's own applications.
        settings = (self.folder / "rebar.config").read_text()
        self.write("rebar.config", settings + "{dialyzer, [{base_plt_apps, []}, {base_plt_mods, [ordsets]},"
                   "{exclude_apps, [erts, kernel, stdlib]}, {plt_extra_mods, [ordsets]}]}.\n")
        self.assertIn("has no local return", self.on_clause("rebar3", "dialyzer", status=1))

    @unittest.skipUnless(shutil.which("gleam"), "Gleam is not installed")
    def test_gleam(self) -> None:
        self.copy_example("gleam")
        self.assertEqual(self.on_clause("gleam", "run", "--no-print-progress", "--", "Zoë"), "Hello, Zoë!\n")
        self.assertEqual(self.on_clause("gleam", "test"), "1 passed\n")
        self.on_clause("gleam", "run", status=1)
        self.assertEqual(self.output("gleam", "test"), "1 passed\n")
