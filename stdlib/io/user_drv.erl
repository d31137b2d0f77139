%% stdlib/io/user_drv.erl: what the module shell asks of OTP's terminal driver. There is none, so no shell owns the
%% terminal, and input is always cooked.
-module(user_drv).

-export([whereis_group/0, start_shell/0, start_shell/1, interfaces/1]).

-spec whereis_group() -> undefined.
whereis_group() -> undefined.

%% OTP 25's way to ask the same.
-spec interfaces(pid()) -> [].
interfaces(_Driver) -> [].

-spec start_shell() -> {error, enotsup}.
start_shell() -> {error, enotsup}.

-spec start_shell(map()) -> ok | {error, enotsup}.
start_shell(#{initial_shell := noshell, input := cooked}) -> ok;
start_shell(#{}) -> {error, enotsup}.
