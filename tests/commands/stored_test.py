"""What the stored files rest on: packing without OTP's libraries, and the list of the internal functions."""

from pathlib import Path

from packing import VM, PackingCase

PROGRAMS = Path(__file__).parent / "compatibility"
INTERNAL_FUNCTIONS = Path(__file__).parents[2] / "stdlib" / "internal_functions.terms"
NOTE = "(the program was packed without OTP's libraries)\n"


class WithoutOtpTest(PackingCase):
    def errors(self, body: str, status: int) -> str:
        self.module("tool", body)
        self.pack("--no-otp", "tool.erl")
        done = self.execute(VM, "out.cbc")
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertTrue(done.stderr.endswith(NOTE), done.stderr)
        return done.stderr

    def test_the_packer_names_the_calls_that_will_fail(self) -> None:
        self.module("tool", 'io:format("~p", [lists:reverse(_Args, [])]), file:get_cwd()')
        self.assertEqual(self.pack("--no-otp", "tool.erl"),
                         "clause: warning: tool calls io:format/2, which --no-otp leaves out\n")
        self.assertLess((self.folder / "out.cbc").stat().st_size, 4000)

    def test_every_way_of_failing_is_reported(self) -> None:
        self.assertIn("uncaught exception: {error,undef,[{io,nl,[],[]}", self.errors("io:nl()", 127))
        self.assertIn("ended by an exit signal: why", self.errors("exit(self(), why), receive _ -> ok end", 1))
        self.assertIn("a service could not start: kernel", self.errors("logger:error(text)", 1))
        crash = "{_, Tag} = spawn_monitor(fun() -> error(why) end), receive {_, Tag, _, _, _} -> ok end"
        self.assertRegex(self.errors(crash, 0), "error in a process: .*why")


class InternalFunctionsTest(PackingCase):
    def test_the_list_is_complete_and_the_vm_has_all_of_it(self) -> None:
        self.pack(str(PROGRAMS / "provided.erl"))
        self.write("provided", self.output(VM, "out.cbc"))
        faults = self.output("escript", str(PROGRAMS / "internal.erl"), "provided", str(INTERNAL_FUNCTIONS))
        self.assertFalse(faults, f"in {INTERNAL_FUNCTIONS.name}")
