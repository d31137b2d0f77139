"""What the tests of `clause pack` share: a scratch folder, and ways to run commands in it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

CLAUSE = f"{os.environ['CLAUSE_BIN']}/clause"
VM = f"{os.environ['CLAUSE_BIN']}/clause-vm"


class PackingCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder / "cache"), "LC_ALL": "C.UTF-8"}

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def module(self, name: str, body: str = "ok", extra: str = "") -> None:
        """Write NAME.erl, whose main/1 has the given body."""
        self.write(f"{name}.erl", f"-module({name}).\n-export([main/1]).\n{extra}\nmain(_Args) -> {body}.\n")

    def execute(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace", timeout=120)

    def output(self, *command: str, status: int = 0) -> str:
        done = self.execute(*command)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def pack(self, *arguments: str) -> str:
        """Pack into out.cbc, and return the warnings."""
        done = self.execute(CLAUSE, "pack", "-o", "out.cbc", *arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def assert_refused(self, message: str, *arguments: str) -> None:
        done = self.execute(CLAUSE, "pack", "-o", "refused.cbc", *arguments)
        self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
        self.assertIn(message, done.stderr)
        self.assertFalse((self.folder / "refused.cbc").exists())
