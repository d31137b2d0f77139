"""The commands in docs/guides work. Each block runs in a fresh copy of examples/, and prints what its comments say."""

import re
import shutil
import socket
from pathlib import Path

from packing import CLAUSE, PackingCase

SOURCE = Path(__file__).resolve().parents[2]
BUILD_TOOLS = ("rebar3", "mix", "gleam")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class GuidesTest(PackingCase):
    def check_page(self, name: str) -> None:
        page = (SOURCE / "docs" / "guides" / name).read_text()
        blocks = re.findall(r"^```sh\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
        self.assertTrue(blocks)
        for block in blocks:
            with self.subTest(block.splitlines()[0]):
                self.check_block(block)

    def check_block(self, block: str) -> None:
        tools = [shutil.which(tool) for tool in BUILD_TOOLS if f"examples/{tool}" in block]
        if None in tools:
            self.skipTest("its build tool is not installed")
        shutil.rmtree(self.folder / "examples", ignore_errors=True)
        shutil.copytree(SOURCE / "examples", self.folder / "examples", ignore=shutil.ignore_patterns("_build", "build"))
        # A tool may not run on any OTP but the one that it was installed with.
        path = ":".join(str(Path(program).parent) for program in (CLAUSE, *tools))
        printed = self.output("env", f"PATH={path}:{self.environment['PATH']}", f"HOME={self.folder}",
                              f"ERL_EPMD_PORT={free_port()}", "timeout", "100", "bash", "-ec", block)
        promised = re.findall(r"# prints (.*)", block)
        self.assertRegex(printed, "(?s)" + ".*".join(map(re.escape, promised)))

    def test_trying(self) -> None:
        self.check_page("trying.md")

    def test_shipping(self) -> None:
        self.check_page("shipping.md")

    def test_services(self) -> None:
        self.check_page("services.md")

    def test_races(self) -> None:
        self.check_page("races.md")
