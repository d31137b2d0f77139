#!/usr/bin/env python3
"""Run the tests of the command-line tools: every *_test.py in this folder. Usage: run.py BIN_FOLDER [PATTERN]"""

import os
import sys
import unittest
from pathlib import Path


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    os.environ["CLAUSE_BIN"] = str(Path(sys.argv[1]).resolve())
    pattern = f"*{''.join(sys.argv[2:])}*_test.py"
    tests = unittest.defaultTestLoader.discover(str(Path(__file__).parent), pattern)
    result = unittest.TextTestRunner(sys.stdout).run(tests)
    failed, skipped = len(result.failures) + len(result.errors), len(result.skipped)
    print(f"{max(0, result.testsRun - failed - skipped)} passed, {failed} failed, {skipped} skipped")
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
