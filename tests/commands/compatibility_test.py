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
OLDER_RELEASES_ONLY = {"code:set_primary_archive/*"}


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


def listed_patterns() -> set[str]:
    """Each row of the page's table of missing functions names a module, then its functions; * stands for any text."""
    section = PAGE.read_text().split("## Missing functions")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \|([^|]*)\|", section, re.MULTILINE)
    names = [(module, name) for module, cell in rows for name in re.findall(r"`([^`]+)`", cell)]
    return {f"{module}:{name}" + ("" if "/" in name else "/*") for module, name in names}


class CompatibilityTest(unittest.TestCase):
    def test_the_page_matches_the_release(self) -> None:
        missing, listed = missing_functions(), listed_patterns()
        unlisted = [name for name in sorted(missing) if not any(fnmatchcase(name, pattern) for pattern in listed)]
        self.assertEqual(unlisted, [], "Clause lacks these, and the page does not say so")

        release = output_of("erl", "-noshell", "-eval", "io:put_chars(erlang:system_info(otp_release)), halt().")
        if release == NEWEST_RELEASE:
            current = sorted(listed - OLDER_RELEASES_ONLY)
            stale = [pattern for pattern in current if not any(fnmatchcase(name, pattern) for name in missing)]
            self.assertEqual(stale, [], "the page lists these, but Clause has them")
