"""The example projects, each built by its own tool where that is installed, print on Clause what they print on OTP."""

import os
import shutil
import unittest
from pathlib import Path

from packing import CLAUSE, VM, PackingCase

EXAMPLES = Path(__file__).parents[2] / "examples"


class ProjectsTest(PackingCase):
    def copy_example(self, name: str) -> None:
        shutil.copytree(EXAMPLES / name, self.folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("_build", "build"))
        self.environment["HOME"] = str(self.folder)

    def assert_all_print(self, expected: str, inputs: list[str], *arguments: str) -> None:
        for name in inputs:
            with self.subTest(name):
                self.assertEqual(self.pack(name), "")
                self.assertEqual(self.output(VM, "out.cbc", *arguments), expected)

    def prefer_the_otp_beside(self, tool: str) -> None:
        """A tool may not run on any OTP but the one that it was installed with."""
        self.environment["PATH"] = f"{Path(shutil.which(tool) or tool).parent}:{self.environment['PATH']}"

    @unittest.skipUnless(shutil.which("rebar3"), "rebar3 is not installed")
    def test_rebar3(self) -> None:
        self.copy_example("rebar3")
        self.prefer_the_otp_beside("rebar3")
        self.output("rebar3", "escriptize")
        words = "the cat and the other cat".split()
        expected = self.output("_build/default/bin/wordcount", *words)
        self.assertEqual(expected, "cat: 2\nother: 1\n")
        self.assert_all_print(expected, [".", "_build", "_build/default", "_build/default/bin/wordcount"], *words)

    @unittest.skipUnless(shutil.which("mix"), "Elixir is not installed")
    def test_mix(self) -> None:
        self.copy_example("mix")
        self.prefer_the_otp_beside("mix")
        self.output("mix", "escript.build")
        expected = self.output("./shapes", "3x4", "blob", "r2")
        self.assertIn("[warning] not a shape: blob\n%Shapes.Rectangle{width: 3, height: 4}: 12 cm2\n", expected)
        self.assert_all_print(expected, ["_build", "shapes"], "3x4", "blob", "r2")

    @unittest.skipUnless(shutil.which("gleam"), "Gleam is not installed")
    def test_gleam(self) -> None:
        self.copy_example("gleam")
        self.prefer_the_otp_beside("gleam")
        expected = self.output("gleam", "run", "--no-print-progress", "--", "Ada", "Zoë")
        self.assertEqual(expected, "Hello, Ada!\nHello, Zoë!\n")
        self.output("gleam", "export", "erlang-shipment")
        self.assert_all_print(expected, [".", "build", "build/erlang-shipment"], "Ada", "Zoë")
        done = self.execute(VM, "out.cbc")
        self.assertEqual(done.returncode, 1)
        self.assertIn("nobody to greet", done.stderr)

    @unittest.skipUnless(shutil.which("mix"), "Elixir is not installed")
    def test_a_mix_project_is_configured_as_its_escript_is(self) -> None:
        self.prefer_the_otp_beside("mix")
        self.environment.update(HOME=str(self.folder), BUILT="built", STARTED="early")
        self.write("mix.exs", """defmodule Shop.MixProject do
              use Mix.Project
              def project, do: [app: :shop, version: "1.0.0", config_path: "settings/main.exs", escript: escript()]
              defp escript, do: [main_module: Shop.Second, app: nil, emu_args: "-size 3"]
            end""")
        self.write("settings/main.exs", """import Config
            config :shop, :till, mode: Mix.env(), built: System.get_env("BUILT"), deep: [a: 1, b: 1], like: ~r/a+/
            import_config "more/#{config_env()}.exs"
            """)
        self.write("settings/more/dev.exs", "import Config\nconfig :shop, :till, imported: true")
        self.write("settings/runtime.exs", """import Config
            config :shop, :till, deep: [b: config_env()], started: System.get_env("STARTED")""")
        self.write("lib/shop.ex", """defmodule Shop.First, do: def(main(_), do: :ok)
            defmodule Shop.Second do
              def main(_) do
                {like, till} = Keyword.pop(Application.get_env(:shop, :till), :like)
                IO.inspect({Enum.sort(till), "aa" =~ like, :init.get_argument(:size)}, width: :infinity)
                IO.inspect(List.keymember?(Application.started_applications(), :shop, 0))
                Code.compile_string("defmodule Late, do: def(f, do: {:gb_sets.new(), Date.utc_today()})")
              end
              def built, do: unquote(Application.compile_env(:shop, [:till, :built]))
            end""")
        self.output("mix", "escript.build")
        self.assertEqual(self.pack("."), "")
        self.environment.update(BUILT="changed", STARTED="late")
        expected = self.output("./shop")
        self.assertIn('[built: "built", deep: [a: 1, b: :dev], imported: true, mode: :dev, started: "late"]', expected)
        done = self.execute(VM, "out.cbc")
        self.assertEqual((done.stdout, done.stderr), (expected, ""))
        done = self.execute(CLAUSE, "pack", "-o", "out.cbc", ".")
        self.assertEqual(done.returncode, 1)
        self.assertIn('Compile time value was set to: "built"', done.stderr)


class BuildChoiceTest(PackingCase):
    def build(self, profile: str, at: int) -> None:
        self.module("tool", f'io:put_chars("{profile}")')
        ebin = f"_build/{profile}/lib/tool/ebin"
        self.write(f"{ebin}/tool.app", "{application, tool, []}.")
        self.output("erlc", "-o", ebin, "tool.erl")
        for file in (self.folder / ebin).iterdir():
            os.utime(file, (at, at))

    def choice_after_editing(self, at: int) -> tuple[str, str]:
        self.write("src/tool.erl", "")
        os.utime(self.folder / "src/tool.erl", (at, at))
        warnings = self.pack(".")
        return self.output(VM, "out.cbc"), warnings

    def test_a_stale_build_gives_way_to_a_fresh_one(self) -> None:
        self.build("prod", at=2000)
        self.build("default", at=4000)
        older = "clause: warning: packing _build/default, since _build/prod is older\n"
        changed = "clause: warning: src/tool.erl has changed since _build/default was built\n"
        self.assertEqual([self.choice_after_editing(at) for at in (1000, 3000, 5000)],
                         [("prod", ""), ("default", older), ("default", older + changed)])
        self.environment["REBAR_PROFILE"] = "default"
        self.assertEqual(self.choice_after_editing(1000), ("default", ""))
        self.environment["REBAR_PROFILE"] = "test"
        self.assert_refused("REBAR_PROFILE is test, but there is no _build/test", ".")

    def test_rebar_config_names_the_main_module_and_its_flags(self) -> None:
        self.build("default", at=4_000_000_000)
        self.module("other", 'io:format("~p", [init:get_argument(size)])')
        self.output("erlc", "-o", "_build/default/lib/tool/ebin", "other.erl")
        self.write("rebar.config", '{escript_emu_args, "%%! -escript main other "\n"-size 3\\n"}.')
        self.assertEqual((self.pack("."), self.output(VM, "out.cbc")), ("", '{ok,[["3"]]}'))
