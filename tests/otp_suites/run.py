#!/usr/bin/env python3
"""Run OTP's own suites on Clause and on OTP, and name the cases that pass on OTP only."""

import argparse
import json
import os
import resource
import sys
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

import sources
from left_out import cases_left_out, is_left_out
from runs import BETWEEN_CASES, CLAUSE, Outcome, Outcomes, Setup, run_suite
from sources import Suite

REQUIRED_SHARE = 0.985
# Suites share their helper modules.
COMPILING = threading.Lock()


def parse_options() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder that holds clause and clause-vm")
    parser.add_argument("names", nargs="*", help="applications or suites, as in stdlib or 'emulator/bs_*'; default all")
    parser.add_argument("--otp", type=Path, required=True, help="the bin folder that tools/install-otp prints")
    parser.add_argument("--folder", type=Path, default=cache / "clause/otp-suites",
                        help="for the suites, their logs and OTP's results; use one for each release of OTP")
    parser.add_argument("--failures-only", action="store_true", help="run on OTP only what does not pass on Clause")
    parser.add_argument("--resume", action="store_true", help="do not repeat the cases that last passed on Clause")
    parser.add_argument("--case-seconds", type=float, default=300, help="after which a case counts as hanging")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="suites at a time; default one for each CPU")
    return parser.parse_args()


def select(suites: list[Suite], names: list[str]) -> list[Suite]:
    selected: list[Suite] = []
    for name in names or ["*"]:
        matches = [suite for suite in suites if name == suite.application or fnmatchcase(str(suite), name)]
        if not matches:
            sys.exit(f"no application or suite is called {name}")
        selected += [suite for suite in matches if suite not in selected and not is_left_out(suite)]
    return selected


def having(outcomes: Outcomes, *verdicts: str) -> set[str]:
    return {name for name, outcome in outcomes.items() if outcome.verdict in verdicts}


class Record:
    """The outcomes of one suite on one runtime, which are kept from run to run."""

    def __init__(self, setup: Setup, suite: Suite, runtime: str) -> None:
        self.setup, self.suite, self.runtime = setup, suite, runtime
        self.file = setup.folder / "results" / runtime / f"{suite}.json"
        stored = json.loads(self.file.read_text()) if self.file.exists() else {}
        self.outcomes = {name: Outcome(*outcome) for name, outcome in stored.items()}

    def run(self, kept: set[str], deferred: set[str]) -> None:
        """Runs the cases that are in neither set. Those in `kept` keep their outcomes."""
        fresh = run_suite(self.setup, self.suite, self.runtime, cases_left_out(self.suite), kept | deferred)
        self.outcomes = fresh | {name: self.outcomes[name] for name in kept}
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_text(json.dumps(self.outcomes, indent=1))


def compare(setup: Setup, suite: Suite, options: argparse.Namespace) -> Counter[str]:
    with COMPILING:
        if not sources.compile_suite(setup.folder, setup.otp, suite):
            print(f"{suite}: OTP does not compile it", flush=True)
            return Counter()
    clause, otp = Record(setup, suite, CLAUSE), Record(setup, suite, "otp")
    if not (options.resume and clause.outcomes):
        clause.run(kept=set(), deferred=set())
    elif clause.outcomes.keys() - having(clause.outcomes, "passed", "left_out"):
        clause.run(kept=having(clause.outcomes, "passed"), deferred=set())

    passed = having(clause.outcomes, "passed")
    left_out = having(clause.outcomes, "left_out")
    deferred = passed if options.failures_only else set()
    known = otp.outcomes.keys() - having(otp.outcomes, "deferred", "left_out")
    unknown = (having(otp.outcomes, "deferred", "left_out") if otp.outcomes else clause.outcomes.keys()) - left_out
    if unknown - deferred:
        otp.run(kept=known, deferred=deferred)
    if otp.outcomes.keys() == {BETWEEN_CASES} and passed:
        otp.file.unlink()
        sys.exit(f"OTP ran no case of {suite}; see {setup.folder}/logs/otp/{suite}/output")

    # A case that passes on Clause and was never run on OTP is taken to pass there.
    expected = having(otp.outcomes, "passed") | (passed - (otp.outcomes.keys() - having(otp.outcomes, "deferred")))
    expected -= left_out
    crashed = having(clause.outcomes, "crashed") - having(otp.outcomes, "crashed")
    report = f"{suite}: {len(expected & passed)} of {len(expected)}\n"
    for name in sorted((expected - passed) | crashed):
        verdict, reason = clause.outcomes.get(name, Outcome("not reached"))
        report += f"    {name}: {verdict} {reason[:200]}\n"
    print(report, end="", flush=True)
    return Counter(suites=1, expected=len(expected), passed=len(expected & passed), crashed=len(crashed),
                   hung=len(expected & having(clause.outcomes, "timed_out")), left_out=len(left_out),
                   others=len(clause.outcomes.keys() - expected - left_out))


def main() -> int:
    options = parse_options()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    setup = Setup(options.folder.resolve(), options.otp.resolve(), options.binaries.resolve(), options.case_seconds)
    (setup.folder / "home").mkdir(parents=True, exist_ok=True)
    sources.unpack(setup.folder)
    sources.compile_support(setup.folder, setup.otp)

    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    suites = select(sources.list_suites(setup.folder), options.names)
    with ThreadPoolExecutor(options.jobs) as pool:
        for suite, counts in zip(suites, pool.map(lambda suite: compare(setup, suite, options), suites)):
            totals[suite.application] += counts

    for application, total in totals.items():
        print(f"{application}: {total['passed']} of {total['expected']} pass in {total['suites']} suites; "
              f"{total['crashed']} crash, {total['hung']} hang; "
              f"{total['others']} more do not pass on OTP, {total['left_out']} are left out")
    good = [total["passed"] >= REQUIRED_SHARE * total["expected"] > 0 and not total["crashed"] + total["hung"]
            for total in totals.values()]
    print(f"{sum(good)} of {len(good)} applications pass")
    return 0 if good and all(good) else 1


if __name__ == "__main__":
    sys.exit(main())
