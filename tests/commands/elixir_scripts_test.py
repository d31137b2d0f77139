"""Elixir scripts run on clause-vm where Elixir is installed, and anywhere once they are packed."""

import os
import shutil
import unittest
from pathlib import Path

from packing import VM, PackingCase

ELIXIR = shutil.which("elixir")
SCRIPT = """
Code.require_file("parts/greeting.exs", __DIR__)
require Logger
defmodule Tool do
  def run(words), do: IO.puts("#{Greeting.text()} #{inspect(words)} #{byte_size(:crypto.hash(:md5, "a"))}")
  def unused, do: {:gb_trees.empty(), Date.utc_today(), :file.get_cwd()}
end
Tool.run(System.argv())
IO.puts(EEx.eval_string("<%= 1 + 1 %>"))
System.at_exit(fn status -> IO.puts("status #{status}") end)
if System.argv() == ["fail"], do: raise("oops")
"""


class WithoutElixirTest(PackingCase):
    def test_the_lack_is_named(self) -> None:
        self.write("tool.exs", "IO.puts(1)")
        self.environment["PATH"] = ""
        self.assertIn("needs Elixir", self.execute(VM, "tool.exs").stderr)
        self.assert_refused("Elixir's libraries were not found", "tool.exs")


@unittest.skipUnless(ELIXIR, "Elixir is not installed")
class ElixirScriptTest(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.environment["PATH"] = f"{Path(ELIXIR).parent}:{os.environ['CLAUSE_BIN']}:{self.environment['PATH']}"
        self.write("tool.exs", SCRIPT)
        self.write("parts/greeting.exs", 'defmodule Greeting, do: def(text, do: "hello")')
        if "was compiled by OTP" in self.execute(VM, "tool.exs").stderr:
            self.skipTest("Clause was built with an older OTP than Elixir")

    def assert_runs_the_script(self, *command: str) -> None:
        done = self.execute(*command, "--help", "é")
        self.assertEqual((done.stdout, done.stderr), ('hello ["--help", "é"] 16\n2\nstatus 0\n', ""))
        done = self.execute(*command, "fail")
        self.assertEqual((done.returncode, done.stdout[-9:]), (1, "status 1\n"))
        self.assertIn("** (RuntimeError) oops", done.stderr)

    def test_by_name_by_its_first_line_and_through_a_version_manager(self) -> None:
        self.assert_runs_the_script(VM, "tool.exs")
        self.write("tool", "#!/usr/bin/env clause-vm" + SCRIPT)
        self.write("short", "#!/usr/bin/env clause-vm\nIO.puts(1 + 2)\n")
        self.write("shims/elixir", f'#!/bin/sh\nexec "{ELIXIR}" "$@"\n')
        for name in ("tool", "short", "shims/elixir"):
            (self.folder / name).chmod(0o755)
        self.assert_runs_the_script("./tool")
        self.environment["PATH"] = f"{self.folder}/shims:{self.environment['PATH']}"
        self.assertEqual(self.output("./short"), "3\n")

    def test_packed_it_needs_neither_elixir_nor_its_source(self) -> None:
        self.assertEqual(self.pack("tool.exs"), "")
        shutil.rmtree(self.folder / "parts")
        self.environment["PATH"] = ""
        self.assert_runs_the_script(VM, "out.cbc")

    def test_documentation_is_there_for_a_script_that_reads_it(self) -> None:
        self.write("docs.exs", "IO.inspect(for m <- [Enum, :lists], do: elem(Code.fetch_docs(m), 0))")
        self.pack("docs.exs")
        self.assertEqual([self.output(VM, name) for name in ("docs.exs", "out.cbc")], ["[:docs_v1, :docs_v1]\n"] * 2)
