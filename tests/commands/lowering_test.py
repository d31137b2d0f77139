"""Lowering, on what the Erlang compiler really emits. The golden cases show that the result also runs right."""

import random
import re

from packing import CLAUSE, PackingCase

SAMPLE = """-module(sample).
-export([guarded/1, last/2, trimmed/3, parse/1]).
guarded(F) -> try F() catch throw:Value -> Value end.
last(F, X) -> F(X).
trimmed(A, B, C) -> A(), B(), C(), done.
parse(<<"a long prefix", N:16/little, Rest/binary>>) -> {N, Rest, #{big => 1 bsl 70}}.
"""


class LoweringTest(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("sample.erl", SAMPLE)
        self.output("erlc", "+deterministic", "sample.erl")

    def instructions(self, function: str) -> list[str]:
        lines = self.output(CLAUSE, "inspect", "sample.beam", f"sample:{function}").splitlines()[1:]
        return [re.sub(r"<[a-z][^>]*>|  %.*", "", line.split(maxsplit=1)[1]) for line in lines]

    def test_all_of_otp_is_lowered_and_verified(self) -> None:
        self.output(CLAUSE, "pack-otp", "-o", "otp.cbc")
        modules = self.output(CLAUSE, "inspect", "--verify", "otp.cbc").split()[1]
        self.assertGreater(int(modules), 250)

    def test_only_what_is_inside_a_try_has_its_handler(self) -> None:
        code = self.instructions("guarded/1")
        self.assertRegex(code[0], r"^CallFun 0, x0 catch @\d+$")
        self.assertEqual([line for line in code[1:] if "catch" in line], [])

    def test_a_last_call_of_a_fun_is_a_tail_call(self) -> None:
        self.assertEqual(self.instructions("last")[-1], "TailCallFun 1, x1")

    def test_a_trimmed_slot_is_emptied_before_the_next_call(self) -> None:
        calls = "; ".join(self.instructions("trimmed")).split("CallFun 0, x0")
        self.assertIn("Move [], y1", calls[1])
        self.assertIn("Move y0, x0; Move [], y0", calls[2])

    def test_a_damaged_module_is_refused_in_one_line_or_lowered(self) -> None:
        beam = (self.folder / "sample.beam").read_bytes()
        chance = random.Random(1)
        refusals = 0
        for _ in range(300):
            damaged = bytearray(beam)
            damaged[chance.randrange(len(beam))] = chance.randrange(256)
            (self.folder / "damaged.beam").write_bytes(damaged)
            done = self.execute(CLAUSE, "inspect", "damaged.beam")
            self.assertIn(done.returncode, (0, 1), damaged.hex())
            self.assertEqual(done.stderr.startswith("clause: damaged.beam: "), done.returncode == 1, done.stderr)
            refusals += done.returncode
        self.assertGreater(refusals, 50)
