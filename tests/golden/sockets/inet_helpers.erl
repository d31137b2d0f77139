%% The parts of inet that OTP's libraries call, and the refusal of names and options that cannot be right.
-module(inet_helpers).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-define(IPV6, {0, 0, 0, 0, 0, 0, 0, 1}).

-include("../helpers/results.hrl").

main(_) ->
    Choices = [[], [inet6, binary], [local, inet], [{ip, ?IPV6}], [{ifaddr, {local, "a"}}]],
    [?SHOW("tcp_module", inet:tcp_module(Options)) || Options <- Choices],
    ?SHOW("by peer", {inet:tcp_module([], ?IPV6), inet:tcp_module([inet], ?IPV6)}),
    ?SHOW("backend", {inet:gen_tcp_module([{inet_backend, inet}, binary]), inet:gen_udp_module([])}),
    Timer = inet:start_timer(3_600_000),
    ?SHOW("timer", {inet:timeout(5, Timer), inet:getaddr_tm("127.0.0.1", inet, Timer), inet:stop_timer(Timer) > 0}),
    ?SHOW("stopped", {inet:timeout(Timer), inet:timeout(inet:start_timer(infinity))}),
    ?SHOW("bad names", [inet:getaddr(Name, inet) || Name <- ["a b", [1000]]]),
    ?SHOW("bad family", inet:gethostbyname("localhost", odd)),
    ?SHOW("bad time limit", inet:getaddr("localhost", inet, -1)),
    ?SHOW("bad services", {inet:getservbyname(http, odd), inet:getservbyport(0, tcp)}),
    ?SHOW("bad address", inet:ipv4_mapped_ipv6_address({1, 2, 3, 400})),
    ?SHOW("defaults", element(1, gen_tcp:listen(0, [{ip, loopback}, {protocol, tcp}, {fd, -1}, {backlog, -1}]))).
