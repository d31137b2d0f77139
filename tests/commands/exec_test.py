"""`clause exec` runs a command on Clause's erl; tests/golden/erl compares that erl with OTP's."""

import os
import re
import shlex
import shutil
import time
from pathlib import Path

from packing import CLAUSE, PackingCase

COMMANDS = Path(os.environ["CLAUSE_BIN"]).parent / "lib/clause/bin"
RACE = Path(__file__).parents[2] / "examples/race.erl"
WHO = 'io:format("~s ~s", [code:root_dir(), erlang:system_info(system_version)]), halt().'


class ExecTest(PackingCase):
    def evaluate(self, text: str, *flags: str) -> str:
        return self.output(CLAUSE, "exec", *flags, "erl", "-noshell", "-eval", f"io:write(begin {text} end), halt().")

    def test_it_becomes_the_command(self) -> None:
        script = f'echo $$; exec {shlex.quote(CLAUSE)} exec sh -c \'echo $$ "$@"; exit 7\' sh --otp --help -- x'
        outer, inner = self.output("sh", "-c", script, status=7).splitlines()
        self.assertEqual(inner, f"{outer} --otp --help -- x")

    def test_mistakes(self) -> None:
        for words, status, message in ((["no-such-command"], 127, "no-such-command: No such file"),
                                       ([], 2, "COMMAND is required"),
                                       (["--otp", ".", "erl"], 1, "not an installation"),
                                       (["--seed", "1", "--seeds", "2", "erl"], 2, "excludes"),
                                       (["erl", "+xyz"], 1, "unknown flag +xyz"),
                                       (["erl", "-args_file", "loop"], 1, "includes itself"),
                                       (["erl", "-loader", "inet"], 1, "needs -hosts"),
                                       (["erl", "-loader", "inet", "-hosts", "a"], 1, "needs IPv4 addresses")):
            with self.subTest(words):
                self.write("loop", "-args_file loop")
                done = self.execute(CLAUSE, "exec", *words)
                self.assertEqual((done.returncode, done.stdout), (status, ""))
                self.assertIn(message, done.stderr)

    def test_the_libraries_are_those_of_the_erl_on_path(self) -> None:
        root = self.output("erl", "-noshell", "-eval", WHO).split()[0]
        self.environment["PATH"] = f"{COMMANDS}:{self.environment['PATH']}"
        self.assertRegex(self.output("erl", "-noshell", "-eval", WHO), rf"^{re.escape(root)} .*\[clause-")

    def test_without_erlang(self) -> None:
        self.environment["PATH"] = str(self.folder)
        self.module("hello", 'io:format("~w", [lists:sum([1, 2])])')
        self.output(CLAUSE, "exec", "erlc", "hello.erl")
        self.assertEqual(self.output(CLAUSE, "exec", "erl", "-noshell", "-run", "hello", "main", "x", "-s", "init",
                                     "stop"), "3")
        self.assertEqual(self.output(CLAUSE, "exec", "escript", "hello.beam"), "3")

    def test_the_cache_goes_by_contents_and_survives_damage(self) -> None:
        for answer in ("one", "two"):
            self.module("asked", answer)
            self.output(CLAUSE, "exec", "erlc", "asked.erl")
            os.utime(self.folder / "asked.beam", (0, 0))
            self.assertEqual(self.evaluate("asked:main([])"), answer)
        entries = list((self.folder / "cache/clause/modules").iterdir())
        self.assertTrue(entries)
        for entry in entries:
            damaged = bytearray(entry.read_bytes())
            damaged[len(damaged) // 2] ^= 1
            entry.write_bytes(damaged)
        self.assertEqual(self.evaluate("asked:main([])"), "two")

    def test_a_restart_keeps_what_a_descriptor_held(self) -> None:
        again = ('case os:getenv("AGAIN") of false -> os:putenv("AGAIN", "yes"), init:restart();'
                 '_ -> io:write(application:get_env(kernel, shop)), halt() end.')
        erl = shlex.join([CLAUSE, "exec", "erl", "-configfd", "0", "-eval", again])
        self.assertEqual(self.output("sh", "-c", f"echo '[{{kernel, [{{shop, lund}}]}}].' | {erl}"), "{ok,lund}")

    def test_limits_on_ports_and_on_the_halt(self) -> None:
        fill = ('Full = fun F() -> case gen_udp:open(0, [{ip, loopback}]) of {ok, _} -> F(); _ -> ok end end, Full(),'
                'try open_port({spawn, "true"}, []) catch error:Why -> io:write(Why) end, halt().')
        self.assertEqual(self.output(CLAUSE, "exec", "erl", "+Q", "1024", "-noshell", "-eval", fill), "system_limit")
        block = 'port_command(open_port({spawn, "sleep 20 2>&-"}, []), <<0:8000000>>), halt().'
        self.output(CLAUSE, "exec", "erl", "+zhft", "10", "-noshell", "-eval", block, status=255)

    def test_seeds_find_a_race_and_say_how_to_replay_it(self) -> None:
        self.output(CLAUSE, "exec", "erlc", str(RACE))
        check = "erl -noshell -run race main x -s erlang halt | tee last | grep -qx 'visits: 2'"
        done = self.execute(CLAUSE, "exec", "--seeds", "200", "sh", "-c", check)
        self.assertEqual(done.returncode, 1, done.stderr)
        name, *replay = shlex.split(done.stderr.splitlines()[-1])
        self.assertEqual((name, replay[:2], replay[3:]), ("clause", ["exec", "--seed"], ["sh", "-c", check]))
        for _ in range(3):
            self.output(CLAUSE, *replay, status=1)
            self.assertEqual((self.folder / "last").read_text(), "visits: 1\n")
        self.assertIn("all 2 seeds pass", self.execute(CLAUSE, "exec", "--seeds", "2", "true").stderr)

    def test_the_virtual_clock_does_not_reach_files(self) -> None:
        self.write("source", "")
        before = time.time()
        text = ('Modified = filelib:last_modified("source"), IsPast = Modified =< calendar:local_time(),'
                'timer:sleep(3600000), ok = file:change_time("source", calendar:local_time()),'
                '{IsPast, rand:uniform(1 bsl 50)}')
        first = self.evaluate(text, "--seed", "3")
        self.assertTrue(first.startswith("{true,"), first)
        self.assertTrue(before - 2 <= (self.folder / "source").stat().st_mtime <= time.time())
        self.assertEqual(self.evaluate(text, "--seed", "3"), first)

    def test_ct_run(self) -> None:
        if not shutil.which("ct_run"):
            self.skipTest("Common Test is not installed")
        self.write("shop.config", "{city, lund}.\n")
        self.write("shop_SUITE.erl", "-module(shop_SUITE).\n-export([all/0, good/1, bad/1]).\nall() -> [good, bad].\n"
                   "good(_) -> lund = ct:get_config(city).\nbad(_) -> ct:fail(meant).\n")
        report = self.output(CLAUSE, "exec", "ct_run", "-suite", "shop_SUITE", "-config", "shop.config", status=1)
        self.assertIn("1 ok, 1 failed of 2", report)

    def test_dialyzer(self) -> None:
        if not shutil.which("dialyzer"):
            self.skipTest("Dialyzer is not installed")
        self.module("sound")
        self.module("unsound", "error = sound:main([])")
        self.output(CLAUSE, "exec", "erlc", "+debug_info", "sound.erl", "unsound.erl")
        # From OTP 26 on, a call to a module outside the table is a warning, unless this flag is given.
        release = self.output("erl", "-noshell", "-eval", "io:put_chars(erlang:system_info(otp_release)), halt().")
        flags = ["-Wno_unknown"] if int(release) >= 26 else []
        self.output(CLAUSE, "exec", "dialyzer", "--build_plt", "--output_plt", "plt", *flags, "sound.beam")
        report = self.output(CLAUSE, "exec", "dialyzer", "--plt", "plt", "unsound.beam", status=2)
        self.assertIn("can never match", report)
