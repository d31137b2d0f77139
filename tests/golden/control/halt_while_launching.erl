%% A child with kill_on_close does not outlive the VM, even if it was being started as the VM ended.
%% clause-only: OTP has no kill_on_close
-module(halt_while_launching).
-export([main/1]).

main(_) ->
    Self = self(),
    [spawn(fun() -> launch(Self) end) || _ <- lists:seq(1, 2)],
    [receive launched -> ok end || _ <- lists:seq(1, 6)],
    halt(0).

launch(Parent) ->
    port_close(open_port({spawn_executable, "/bin/sleep"}, [{args, ["600"]}, {kill_on_close, 0}])),
    Parent ! launched,
    launch(Parent).
