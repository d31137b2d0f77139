"""Packs the examples for $CLAUSE_TARGET, and runs them by the command $CLAUSE_START. tools/test-target sets both,
and $CC and $NIF_SUFFIX for the example in C.

Nothing can start a program for macOS, so its signature is checked, and this machine's VM runs what is attached.
"""

import os
import shutil
import sys
import unittest
from pathlib import Path

import mach_o
from packing import CLAUSE, VM, PackingCase

SOURCE = Path(__file__).resolve().parents[2]
TARGET = os.environ["CLAUSE_TARGET"]
IS_MACOS, IS_WINDOWS = TARGET.startswith("macos"), TARGET.startswith("windows")


class OnTargetTest(PackingCase):
    def build(self, example: str, tool: str, *arguments: str) -> None:
        if not (path := shutil.which(tool)):
            self.skipTest(f"{tool} is not installed")
        shutil.copytree(SOURCE / "examples" / example, self.folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("_build", "build", "ebin", "*.so", "*.dll"))
        # A tool may not run on any OTP but the one that it was installed with.
        self.environment.update(HOME=str(self.folder), PATH=f"{Path(path).parent}:{self.environment['PATH']}")
        self.output(tool, *arguments)

    def pack_for_target(self, *inputs: str) -> str:
        name = "tool.exe" if IS_WINDOWS else "tool"
        self.output(CLAUSE, "pack", "--standalone", "--target", TARGET, "-o", name, *inputs)
        if IS_MACOS:
            mach_o.assert_signed(self, (self.folder / name).read_bytes(), name)
        return f"./{name}"

    def run_packed(self, *arguments: str) -> str:
        return self.output(VM if IS_MACOS else os.environ["CLAUSE_START"], self.pack_for_target("."), *arguments)

    def test_rebar3(self) -> None:
        self.build("rebar3", "rebar3", "compile")
        self.assertEqual(self.run_packed(*"the cat and the other cat".split()), "cat: 2\nother: 1\n")

    def test_mix(self) -> None:
        self.build("mix", "mix", "compile")
        self.assertIn("%Shapes.Rectangle{width: 3, height: 4}: 12 cm2\n", self.run_packed("3x4"))

    def test_gleam(self) -> None:
        self.build("gleam", "gleam", "build")
        self.assertEqual(self.run_packed("Ada", "Zoë"), "Hello, Ada!\nHello, Zoë!\n")

    def test_nif(self) -> None:
        self.build("nif", "make")
        if IS_MACOS:
            self.pack_for_target(".")
        else:
            self.assertEqual(self.run_packed("abcde"), "c8f0 abcde\n")


if __name__ == "__main__":
    unittest.main(testRunner=unittest.TextTestRunner(sys.stdout))
