"""Packed releases, and projects without a main/1: they boot with their settings, stay up, and stop in order."""

import contextlib
import shutil
import signal
import socket
import subprocess
import threading
import unittest
from collections.abc import Iterator
from pathlib import Path

from packing import CLAUSE, VM, PackingCase

# It prints its settings when it has started, and takes a moment to stop.
SHOP = """-module(shop).
-export([start/2, prep_stop/1, stop/1]).
start(_, _) ->
    Page = file:read_file(filename:join(code:priv_dir(shop), "page")),
    io:format("~0p~n", [{lists:sort(application:get_all_env(shop)), init:get_argument(size), Page}]),
    {ok, spawn_link(timer, sleep, [infinity])}.
prep_stop(State) -> timer:sleep(50), io:format("drained~n"), State.
stop(_) -> ok.
"""
APP = """{application, shop, [{description, ""}, {vsn, "1"}, {registered, []}, {modules, [shop]}, {mod, {shop, []}},
                              {applications, [kernel, stdlib]}, {env, [{colour, grey}]}]}."""
QUIET = "{kernel, [{logger_level, error}]}"
ON_LOOPBACK = "-kernel inet_dist_use_interface {127,0,0,1} logger_level error"
PAGE = '{ok,<<"page">>}'


class ServiceCase(PackingCase):
    def first_line(self, *arguments: str) -> str:
        """Start out.cbc away from its source, and end it by SIGTERM once it has printed a line."""
        with subprocess.Popen([VM, self.folder / "out.cbc", *arguments], cwd="/", env=self.environment, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as service:
            watchdog = threading.Timer(120, service.kill)
            watchdog.start()
            line = service.stdout.readline()
            service.send_signal(signal.SIGTERM)
            rest, errors = service.communicate()
            watchdog.cancel()
        self.assertEqual((service.returncode, rest.splitlines()[-1:]), (0, ["drained"]), line + rest + errors)
        return line.rstrip()

    @contextlib.contextmanager
    def running_node(self) -> Iterator[subprocess.Popen[str]]:
        """Start out.cbc with a port mapper of its own. The block must have it stop."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.environment.update(ERL_EPMD_PORT=str(probe.getsockname()[1]), ERL_EPMD_ADDRESS="127.0.0.1")
        with contextlib.ExitStack() as stack:
            def start(*command: str | Path) -> subprocess.Popen[str]:
                process = stack.enter_context(subprocess.Popen(
                    command, cwd="/", env=self.environment, text=True,
                    stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
                stack.callback(process.kill)
                self.assertNotEqual(process.stdout.readline(), "")
                return process

            start(CLAUSE, "exec", "epmd", "-d")
            service = start(VM, self.folder / "out.cbc")
            yield service
            self.assertIn("drained", service.communicate(timeout=120)[0])
            self.assertEqual(service.returncode, 0)

    def use_tool(self, tool: str) -> None:
        self.environment["PATH"] = f"{Path(shutil.which(tool)).parent}:{self.environment['PATH']}"
        self.environment["HOME"] = str(self.folder)


class ErlangTest(ServiceCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("src/shop.erl", SHOP)
        self.write("priv/page", "page")

    def test_systools(self) -> None:
        self.write("ebin/shop.app", APP)
        self.output("erlc", "-o", "ebin", "src/shop.erl")
        self.pack("ebin")
        self.assertEqual(self.first_line(), f"{{[{{colour,grey}}],error,{PAGE}}}")

        self.write("sys.config", f"\ufeff[{QUIET}, {{shop, [{{colour, red}}]}}].\r\n")
        self.output("erl", "-noshell", "-pa", "ebin", "-eval", """
            Version = fun(A) -> application:load(A), {A, element(2, application:get_key(A, vsn))} end,
            Applications = lists:map(Version, [kernel, stdlib, shop]),
            Release = {release, {"shop", "2"}, {erts, erlang:system_info(version)}, Applications},
            ok = file:write_file("shop.rel", io_lib:format("~p.", [Release])),
            {ok, _, _} = systools:make_script("shop", [silent, local]), halt().""")
        self.assertEqual(self.pack("shop.rel"), "")
        self.write("sys.config", f"[{QUIET}, {{shop, [{{colour, blue}}]}}].\n")
        self.output("erl", "-noshell", "-pa", "ebin", "-eval",
                    '{ok, _, _} = systools:make_tar("shop", [silent]), halt().')
        shutil.rmtree(self.folder / "priv")
        self.assertEqual(self.first_line(), f"{{[{{colour,red}}],error,{PAGE}}}")
        self.assertEqual(self.pack("shop.tar.gz"), "")
        self.assertEqual(self.first_line(), f"{{[{{colour,blue}}],error,{PAGE}}}")

        self.assertIn("has no command daemon", self.execute(VM, "out.cbc", "daemon").stderr)
        self.assertIn("needs a service that is a node", self.execute(VM, "out.cbc", "stop").stderr)
        (self.folder / "shop.boot").unlink()
        self.assert_refused("there is no boot script", "shop.rel")

    def test_commands_reach_the_running_node(self) -> None:
        self.write("ebin/shop.app", APP)
        self.output("erlc", "-o", "ebin", "src/shop.erl")
        self.pack("ebin")
        self.environment["ERL_FLAGS"] = f"-sname shop@localhost -setcookie biscuit {ON_LOOPBACK}"
        with self.running_node() as service:
            for words, expected in [(["ping"], "pong"), (["pid"], str(service.pid)),
                                    (["rpc", "application", "get_env", "[shop, colour]"], "{ok,grey}"),
                                    (["eval", "node()."], "shop@localhost")]:
                self.assertEqual(self.output(VM, "out.cbc", *words), expected + "\n")
            for words, expected in [(["out.cbc", "eval", "1 / 0."], "arithmetic"),
                                    (["--cookie", "crumb", "out.cbc", "ping"], "another cookie")]:
                result = self.execute(VM, *words)
                self.assertEqual(result.returncode, 1)
                self.assertIn(expected, result.stderr)
            self.output(VM, "out.cbc", "stop")
        self.assertIn("is not running", self.execute(VM, "out.cbc", "ping").stderr)

    def test_an_application_that_cannot_start_ends_the_service(self) -> None:
        self.write("ebin/shop.app", APP.replace("{shop, []}", "{absent, []}"))
        self.output("erlc", "-o", "ebin", "src/shop.erl")
        self.pack("ebin")
        self.output(VM, "out.cbc", status=1)

    @unittest.skipUnless(shutil.which("rebar3"), "rebar3 is not installed")
    def test_rebar3(self) -> None:
        self.use_tool("rebar3")
        self.write("src/shop.app.src", APP)
        self.write("rebar.config", '{relx, [{release, {shop, "1"}, [shop]}, {include_erts, false},'
                                   ' {overlay, [{copy, "config/more.config", "releases/1/more.config"}]}]}.')
        self.write("config/sys.config.src", f'[{QUIET}, {{shop, [{{colour, ${{COLOUR:-green}}}}]}}, "more"].\n')
        self.write("config/more.config", "[{shop, [{more, true}]}].\n")
        self.write("config/vm.args.src", "# A comment\n-size ${SIZE}\n+K true\n")
        self.output("rebar3", "release")
        for name, variables, colour in [(".", {}, "green"), ("_build/default/rel/shop", {"COLOUR": "pink"}, "pink")]:
            with self.subTest(name):
                self.assertEqual(self.pack(name), "")
                self.environment.update(variables, SIZE="3")
                self.assertEqual(self.first_line(), f'{{[{{colour,{colour}}},{{more,true}}],{{ok,[["3"]]}},{PAGE}}}')


@unittest.skipUnless(shutil.which("mix"), "Elixir is not installed")
class MixTest(ServiceCase):
    def test_a_project_and_its_releases(self) -> None:
        self.use_tool("mix")
        self.write("mix.exs", """defmodule Shop.MixProject do
              use Mix.Project
              def project, do: [app: :shop, version: "1.0.0", releases: [plain: plain(), rebooting: rebooting()]]
              def application, do: [mod: {Shop, []}]
              defp plain, do: [config_providers: [{Config.Reader, {:system, "RELEASE_ROOT", "/etc/more.exs"}}]]
              defp rebooting, do: [include_erts: false, reboot_system_after_config: true]
            end""")
        self.write("lib/shop.ex", """defmodule Shop do
              def start(_, _) do
                IO.inspect({Enum.sort(Application.get_env(:shop, :till)), :init.get_argument(:size)}, width: :infinity)
                Agent.start_link(fn -> :ok end)
              end
              def prep_stop(_), do: IO.puts("drained")
              def stop(_), do: :ok
            end""")
        self.write("config/config.exs", "import Config\nconfig :shop, :till, built: 1")
        self.write("config/runtime.exs", 'import Config\nconfig :shop, :till, name: System.get_env("NAME")')
        self.write("rel/overlays/etc/more.exs", "import Config\nconfig :shop, :till, provided: 2")
        self.write("rel/vm.args.eex", "-size 3 ## A comment\n")
        self.write("rel/env.sh.eex", 'export NAME="$NAME of $RELEASE_NAME"\n')
        self.output("mix", "release", "plain")
        self.output("mix", "release", "rebooting")
        self.environment.update(NAME="Ada", RELEASE_TMP=str(self.folder / "tmp"))
        size = '{:ok, [[~c"3"]]}'
        for name, expected in [(".", '{[built: 1, name: "Ada"], :error}'),
                               ("_build/dev/rel/rebooting", f'{{[built: 1, name: "Ada of rebooting"], {size}}}'),
                               ("_build/dev/rel/plain", f'{{[built: 1, name: "Ada of plain", provided: 2], {size}}}')]:
            with self.subTest(name):
                self.assertEqual(self.pack(name), "")
                self.assertEqual(self.first_line(), expected)
        expression = "IO.inspect({Application.get_env(:shop, :till)[:provided], System.argv()})"
        self.assertEqual(self.output(VM, "out.cbc", "eval", expression, "a"), '{2, ["a"]}\n')

        self.assertIn("needs a service that is a node", self.execute(VM, "out.cbc", "stop").stderr)
        self.environment.update(RELEASE_COOKIE="biscuit", RELEASE_NODE="plain@localhost", ERL_FLAGS=ON_LOOPBACK)
        with self.running_node():
            self.assertEqual(self.output(VM, "out.cbc", "rpc", "IO.puts(node())"), "plain@localhost\n")
            self.output(VM, "out.cbc", "stop")
