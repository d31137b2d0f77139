"""System time follows a jump of the system's clock, as far as the flag +C allows."""

from pathlib import Path

from limits_test import skip_if_sanitized
from packing import VM, PackingCase

PROGRAMS = Path(__file__).resolve().parent / "programs"


@skip_if_sanitized
class TimeWarpTest(PackingCase):
    def after_jump(self, flags: str, tries: int) -> str:
        self.output("cc", "-shared", "-fPIC", "-o", "clock.so", str(PROGRAMS / "jumping_clock.c"))
        self.pack(str(PROGRAMS / "time_warp.erl"))
        return self.output("env", "LD_PRELOAD=./clock.so", f"ERL_FLAGS={flags}", VM, "out.cbc", str(tries))

    def test_by_default_it_follows(self) -> None:
        self.assertEqual(self.after_jump("", 4000), "volatile 60 60 volatile")

    def test_a_single_warp_comes_when_the_offset_is_finalised(self) -> None:
        self.assertEqual(self.after_jump("+C single_time_warp", 4000), "preliminary 60 60 final")

    def test_it_can_be_forbidden(self) -> None:
        self.assertEqual(self.after_jump("+C no_time_warp", 20), "final silent 0 final")
