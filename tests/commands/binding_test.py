"""On Linux, +sbt and +stbt bind the schedulers to processors, and nothing else inherits that."""

import os
from pathlib import Path

from packing import VM, PackingCase

PROGRAM = Path(__file__).resolve().parent / "programs/binding.erl"


class BindingTest(PackingCase):
    def run_with(self, flags: str, mode: str) -> list[str]:
        self.pack(str(PROGRAM))
        return self.output("env", f"ERL_FLAGS={flags}", VM, "out.cbc", mode).split()

    def test_a_scheduler_is_bound_and_its_child_is_not(self) -> None:
        allowed = sorted(os.sched_getaffinity(0))
        topology = f"L{allowed[-1]}c0"
        for flag, name in (("+sbt db", "thread_no_node_processor_spread"), ("+stbt ns", "no_spread")):
            with self.subTest(flag):
                self.assertEqual(self.run_with(f"+S 2 +sct {topology} {flag}", "masks"),
                                 [name, f"{{{allowed[-1]},unbound}}", "1", str(len(allowed)), str(len(allowed))])

    def test_the_order_follows_the_type(self) -> None:
        allowed = sorted(os.sched_getaffinity(0))
        if len(allowed) < 2:
            self.skipTest("it needs two processors")
        first, second = allowed[:2]
        self.assertEqual(self.run_with(f"+S 2 +sct L{second},{first}c0-1 +sbt s", "masks")[1], f"{{{second},{first}}}")

    def test_a_restarted_vm_has_all_processors(self) -> None:
        before, after = self.run_with("+sbt db", "restart")
        self.assertEqual(before, after)
