"""Runs one suite on one runtime, and goes on past any case that crashes the VM, hangs or takes too much memory."""

import os
import re
import resource
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sources import HERE, NO_SPINNING, Suite

CLAUSE_FLAGS = os.environ.get("CLAUSE_FLAGS", "")
# The runtimes are "otp" and this, so that each set of flags has its own logs and results.
CLAUSE = "clause" + re.sub(r"\W+", "-", CLAUSE_FLAGS)
MEMORY_LIMIT = 3 << 30
# The suites of ssh count on a daemon's services, which are off by default from OTP 29 on.
SSH_SERVICES = '[{shell, {shell, start, []}}, {exec, erlang_eval}, {subsystems, [{"sftp", {ssh_sftpd, []}}]}]'
# The name under which a fault is noted when no case was running.
BETWEEN_CASES = "(between cases)"


class Outcome(NamedTuple):
    # passed, failed, skipped, left_out, deferred, crashed, timed_out or too_large
    verdict: str
    reason: str = ""


Outcomes = dict[str, Outcome]


@dataclass(frozen=True)
class Setup:
    folder: Path
    otp: Path
    binaries: Path
    case_seconds: float


def sandbox_memory(sandbox: int) -> int:
    """The resident bytes of the processes in the network namespace of the process `sandbox`."""
    def namespace(process: Path) -> Path:
        return (process / "ns/net").readlink()

    pages = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if namespace(process) == namespace(Path(f"/proc/{sandbox}")) != namespace(Path("/proc/self")):
                pages += int((process / "statm").read_text().split()[1])
        except OSError:
            continue  # It has ended, or is another user's.
    return pages * resource.getpagesize()


def supervise(sandbox: "subprocess.Popen[bytes]", journal: Path, case_seconds: float) -> Outcome | None:
    """Waits for ct_run to end, and says what was wrong if it did not end by itself."""
    try:
        while True:
            try:
                status = sandbox.wait(timeout=0.5)
                # ct_run ends with 1 if a case failed.
                return None if status in (0, 1) else Outcome("crashed", f"status {status}")
            except subprocess.TimeoutExpired:
                if time.time() - journal.stat().st_mtime > case_seconds:
                    return Outcome("timed_out")
                if sandbox_memory(sandbox.pid) > MEMORY_LIMIT:
                    return Outcome("too_large")
    finally:
        sandbox.kill()
        sandbox.wait()


def read_journal(journal: Path) -> Outcomes:
    outcomes: Outcomes = {}
    for line in journal.read_text(errors="replace").split("\n")[:-1]:
        event, name, reason = line.split("\t", 2)
        # A case that its group repeats must pass each time.
        if name not in outcomes or outcomes[name].verdict in ("started", "passed"):
            outcomes[name] = Outcome(event, reason)
    return outcomes


def launch(setup: Setup, suite: Suite, runtime: str, left_out: str, logs: Path) -> Outcome | None:
    inside = Path("/run/work") / logs.relative_to(setup.folder)
    tests = f"/run/work/suites/{suite.application}_test"
    command = ["ct_run", "-sname", "suites", "-noinput", "-no_auto_compile", "-pa", tests,
               "-dir", tests, "-suite", suite.module, "-logdir", str(inside), "-ct_hooks", "case_journal"]
    if suite.application == "ssh":
        command += ["-erl_args", "-ssh", "server_options", SSH_SERVICES]
    if runtime == CLAUSE:
        command = [f"/run/clause/{setup.binaries.name}/clause", "exec", "--", *command]
    environment = {
        "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "USER": "nobody", "CLAUSE_FLAGS": CLAUSE_FLAGS,
        "JOURNAL_FOLDER": str(inside), "LEAVE_OUT": left_out, "ERL_CRASH_DUMP_SECONDS": "0",
        "ERL_AFLAGS": "-pa /run/work/support " + (NO_SPINNING if runtime == "otp" else "")}  # for peers too
    journal = logs / "journal"
    journal.write_text("")
    with (logs / "output").open("ab") as output:
        sandbox = subprocess.Popen([HERE / "sandbox", setup.folder, setup.otp.parent, setup.binaries.parent, *command],
                                   env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    return supervise(sandbox, journal, setup.case_seconds)


def run_suite(setup: Setup, suite: Suite, runtime: str, left_out: str, deferred: set[str]) -> Outcomes:
    """Runs all cases but the `deferred` ones, and those whose name matches the regular expression `left_out`."""
    logs = setup.folder / "logs" / runtime / str(suite)
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)
    outcomes: Outcomes = {}
    while True:
        (logs / "defer").write_text("\n".join(deferred | outcomes.keys()))
        fault = launch(setup, suite, runtime, left_out, logs)
        outcomes = read_journal(logs / "journal") | outcomes
        unfinished = [name for name, outcome in outcomes.items() if outcome.verdict == "started"]
        if not unfinished:
            if fault or not outcomes:
                outcomes[BETWEEN_CASES] = fault or Outcome("failed", "no case was run")
            return outcomes
        outcomes |= dict.fromkeys(unfinished, fault or Outcome("crashed", "the VM stopped"))
