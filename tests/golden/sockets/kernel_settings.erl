%% Sockets take their default options from kernel, and hosts from the file that ERL_INETRC names.
-module(kernel_settings).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    {ok, Plain} = gen_tcp:listen(0, [{ip, loopback}]),
    {ok, Port} = inet:port(Plain),
    ?SHOW("from inetrc", element(1, gen_tcp:connect("shop.test", Port, []))),
    ?SHOW("aliases", inet:gethostbyname("shop.test")),
    ok = application:set_env(kernel, inet_default_listen_options, [{keepalive, true}]),
    ok = application:set_env(kernel, inet_default_connect_options, [{nodelay, true}]),
    {ok, Listener} = gen_tcp:listen(0, [{ip, loopback}]),
    ?SHOW("listen", {inet:getopts(Plain, [keepalive]), inet:getopts(Listener, [keepalive])}),
    {ok, Default} = gen_tcp:connect({127, 0, 0, 1}, Port, []),
    {ok, Chosen} = gen_tcp:connect({127, 0, 0, 1}, Port, [{nodelay, false}]),
    ?SHOW("connect", {inet:getopts(Default, [nodelay]), inet:getopts(Chosen, [nodelay])}).
