"""Each optimisation of the JIT shows in a short listing, so that losing one fails a test.

A module in listings/ has a function `f` and the `inputs` to call it with. The lines that start with "%|" are the last
listing that `--dump-ir` prints of `f`, or of its copy for a fun if it gets one.
"""

import re
import unittest
from pathlib import Path

from packing import VM, PackingCase
from terminals import ERL_RELEASE

SOURCES = sorted((Path(__file__).resolve().parent / "listings").glob("*.erl"))
DRIVER = """[apply(Module, f, Arguments) || _ <- lists:seq(1, 5000), Module <- [list_to_atom(Name) || Name <- _Args],
                                            Arguments <- Module:inputs()]"""


def last_listing(module: str, dump: str) -> str:
    listings = re.findall(rf"^function {module}:f/\d( for .+)?\n((?:.+\n)+)", dump, re.MULTILINE)
    return sorted(listings, key=lambda listing: listing[0] != "")[-1][1]


@unittest.skipUnless(ERL_RELEASE == 29, "the listings are of the code that OTP 29 compiles")
class JitListingsTest(PackingCase):
    maxDiff = None

    def test_each_listing(self) -> None:
        self.module("driver", DRIVER)
        self.pack("driver.erl", *map(str, SOURCES))
        done = self.execute(VM, "--schedulers=1", "--jit-after=20", "--dump-ir", "out.cbc",
                            *(source.stem for source in SOURCES))
        self.assertEqual(done.returncode, 0, done.stderr[-1000:])
        for source in SOURCES:
            with self.subTest(source.stem):
                expected = "".join(re.findall(r"^%\| (.*\n)", source.read_text(), re.MULTILINE))
                self.assertEqual(expected, last_listing(source.stem, done.stderr))
