%% Lookups that /etc/services and /etc/hosts answer.
-module(local_names).
-export([main/1]).

-include_lib("kernel/include/inet.hrl").

main(_) ->
    [show({Name, Protocol}, inet:getservbyname(Name, Protocol))
     || {Name, Protocol} <- [{ssh, tcp}, {ntp, udp}, {no_such_service, tcp}]],
    [show({Port, Protocol}, inet:getservbyport(Port, Protocol))
     || {Port, Protocol} <- [{22, tcp}, {123, udp}, {65001, tcp}]],
    {ok, #hostent{h_name = Name, h_addr_list = Addresses}} = inet:gethostbyaddr({127, 0, 0, 1}),
    show("by address", Addresses),
    show("and back", inet:getaddr(Name, inet)).

show(Label, Value) ->
    io:format("~p: ~p~n", [Label, Value]).
