"""Each way of installing gives programs that work wherever they are put; and the README's first screen is true."""

import os
import re
import shutil
from pathlib import Path

from packing import PackingCase

BUILD = Path(os.environ["CLAUSE_BIN"]).parent
SOURCE = Path(__file__).resolve().parents[2]


class InstallingTest(PackingCase):
    def check_installation(self, installed: Path) -> None:
        prefix = installed.rename(self.folder / "moved elsewhere")
        links = self.folder / "links"
        links.mkdir()
        for program in (prefix / "bin/clause", prefix / "bin/clause-vm", Path("/bin/sh")):
            (links / program.name).symlink_to(program)
        self.environment["PATH"] = str(links)

        self.write("script", '#!/usr/bin/env clause-vm\nmain(_) -> io:put_chars("script").\n')
        (self.folder / "script").chmod(0o755)
        self.assertEqual(self.output("./script"), "script")
        self.module("one", 'io:put_chars("one")')
        self.write("one.out", "one")
        self.output("clause", "pack", "--standalone", "-o", "one", "one.erl")
        self.assertEqual(self.output("./one"), "one")
        self.assertEqual(self.output("clause", "golden", "one.erl"), "1 passed, 0 failed, 0 skipped\n")
        self.output("clause", "exec", "erlc", "one.erl")
        self.assertEqual(self.output("clause", "exec", "escript", "one.beam"), "one")

        documents = prefix / "share/doc/clause"
        newest = re.findall(r"^## (\S+)", (documents / "CHANGELOG.md").read_text(), re.MULTILINE)[0]
        for name in ("clause", "clause-vm"):
            self.assertEqual(self.output(name, "--version"), f"{name} {newest}\n")
        self.assertIn("GMP", (documents / "docs/licences.md").read_text())
        self.assertIn("Apache License", (documents / "LICENSE").read_text())

    def package(self, generator: str, pattern: str) -> str:
        self.output("cpack", "--config", str(BUILD / "CPackConfig.cmake"), "-G", generator, "-B", str(self.folder))
        [package] = self.folder.glob(pattern)
        return str(package)

    def test_cmake_install(self) -> None:
        self.output("cmake", "--install", str(BUILD), "--prefix", str(self.folder / "prefix"))
        self.check_installation(self.folder / "prefix")

    def test_tarball(self) -> None:
        tarball = self.package("TGZ", "clause-*.tar.gz")
        self.output("tar", "xf", tarball)
        self.check_installation(Path(tarball.removesuffix(".tar.gz")))

    def test_debian_package(self) -> None:
        if not shutil.which("dpkg-deb"):
            self.skipTest("dpkg-deb is not on PATH")
        self.output("dpkg-deb", "--extract", self.package("DEB", "clause_*.deb"), "root")
        self.check_installation(self.folder / "root/usr")

    def test_the_first_screen_of_the_readme(self) -> None:
        screen = (SOURCE / "README.md").read_text().split("\n## ")[0]
        commands = "".join(re.findall(r"^```sh\n(.*?)^```", screen, re.MULTILINE | re.DOTALL))
        promised = re.findall(r"# prints (.*)", commands)
        self.assertTrue(promised)

        # These two have made the build under test, and are running this test.
        for name in ("tools/build", "tools/test"):
            self.write(name, "#!/bin/sh\n")
            (self.folder / name).chmod(0o755)
        shutil.copy(SOURCE / "tools/run", self.folder / "tools")
        (self.folder / "build").symlink_to(BUILD)
        (self.folder / "examples").symlink_to(SOURCE / "examples")
        self.environment["HOME"] = str(self.folder)
        printed = self.output("bash", "-ec", commands).splitlines()
        self.assertEqual([line for line in printed if not line.startswith("-- ")], promised)
