"""docs/compatibility.md must list exactly the functions of OTP that Clause lacks."""

import os
import re
import subprocess
import tempfile
import unittest
from fnmatch import fnmatchcase
from pathlib import Path

PROGRAMS = Path(__file__).parent / "compatibility"
PAGE = Path(__file__).parents[2] / "docs" / "compatibility.md"
NEWEST_RELEASE = "29"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=300, check=True).stdout


def missing_functions() -> set[str]:
    """As MODULE:NAME/ARITY, for the OTP on PATH."""
    programs = Path(os.environ["CLAUSE_BIN"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output_of(programs / "clause", "pack", "-o", folder / "provided.cbc", PROGRAMS / "provided.erl")
        (folder / "provided").write_text(output_of(programs / "clause-vm", folder / "provided.cbc"))
        lines = output_of("escript", PROGRAMS / "missing.erl", folder / "provided").splitlines()
    return {":".join(line.split()[1:]) for line in lines}


def patterns_in(tables: str) -> set[str]:
    """Each row names one or more modules, then their functions; * stands for any text."""
    rows = re.findall(r"^\| (`[^|]*)\|([^|]*)\|", tables, re.MULTILINE)
    return {
        f"{module}:{name}" + ("" if "/" in name else "/*")
        for modules, names in rows
        for module in re.findall(r"`([^`]+)`", modules)
        for name in re.findall(r"`([^`]+)`", names)
    }


class CompatibilityTest(unittest.TestCase):
    def test_the_page_matches_the_release(self) -> None:
        section = PAGE.read_text().split("## Missing functions")[1].split("\n## ")[0]
        current, removed = map(patterns_in, section.split("### Removed from OTP"))
        missing, listed = missing_functions(), current | removed
        unlisted = [name for name in sorted(missing) if not any(fnmatchcase(name, pattern) for pattern in listed)]
        self.assertFalse(unlisted, f"Clause lacks these: provide them, or give the reason in {PAGE.name}")

        release = output_of("erl", "-noshell", "-eval", "io:put_chars(erlang:system_info(otp_release)), halt().")
        if release == NEWEST_RELEASE:
            stale = [pattern for pattern in sorted(current) if not any(fnmatchcase(name, pattern) for name in missing)]
            self.assertFalse(stale, f"Clause has these: take them out of {PAGE.name}")
