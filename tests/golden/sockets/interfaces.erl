%% inet, net and socket:ioctl agree on the loopback interface.
%% no-windows: it needs the interface requests of Unix
-module(interfaces).
-export([main/1]).

-define(SHOW(Label, Expr), show(Label, fun() -> Expr end)).

-include("../helpers/results.hrl").

main(_) ->
    ?SHOW("ifget", inet:ifget("lo", [addr, netmask, flags, hwaddr])),
    {ok, [{mtu, Size}]} = inet:ifget(lo, [mtu]),
    ?SHOW("no such interface", inet:ifget("none0", [addr, mtu])),
    ?SHOW("no such option", inet:ifget("lo", [colour])),
    ?SHOW("listed", lists:member("lo", element(2, inet:getiflist()))),
    ?SHOW("getifaddrs", lists:sublist(proplists:get_value("lo", element(2, inet:getifaddrs())), 3)),
    {ok, Socket} = socket:open(inet, dgram),
    ?SHOW("same size", socket:ioctl(Socket, gifmtu, "lo") =:= {ok, Size}),
    {ok, Index} = net:if_name2index("lo"),
    ?SHOW("index", {net:if_index2name(Index), socket:ioctl(Socket, gifname, Index)}),
    ?SHOW("names", lists:member({Index, "lo"}, element(2, net:if_names()))),
    ?SHOW("flags", socket:ioctl(Socket, gifflags, "lo")),
    ?SHOW("unknown", {net:if_name2index("none0"), socket:ioctl(Socket, gifmtu, "none0")}),
    ?SHOW("gifconf", hd([Ip || #{name := "lo", addr := #{addr := Ip}} <- element(2, socket:ioctl(Socket, gifconf))])),
    {ok, Entries} = net:getifaddrs(inet),
    ?SHOW("net", hd([{Ip, Mask} || #{name := "lo", addr := #{addr := Ip}, netmask := #{addr := Mask}} <- Entries])),
    {ok, Endpoints} = net:getaddrinfo("127.0.0.1", "8080"),
    ?SHOW("getaddrinfo", [{Ip, Port} || #{protocol := tcp, addr := #{addr := Ip, port := Port}} <- Endpoints]),
    ?SHOW("no such service", net:getaddrinfo("127.0.0.1", "no-such-service")),
    {ok, Names} = net:getnameinfo(#{family => inet, addr => loopback, port => 81}, [numerichost, numericserv]),
    ?SHOW("getnameinfo", lists:sort(maps:to_list(Names))).
