"""The example projects, each built by its own tool where that is installed, print on Clause what they print on OTP."""

import shutil
import unittest
from pathlib import Path

from packing import VM, PackingCase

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
