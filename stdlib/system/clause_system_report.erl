%% stdlib/system/clause_system_report.erl: the items of erlang:system_info/1 that are text, laid out as the sections of
%% a crash dump.
-module(clause_system_report).

-export([text/1]).

-spec text(dist | info | loaded | procs) -> binary().
text(Item) ->
    <<_/binary>> = unicode:characters_to_binary(lines(Item)).

lines(dist) when node() =:= nonode@nohost ->
    io_lib:format("=node:'~s'~n=no_distribution~n", [node()]);
lines(dist) ->
    Format = "=~w_node:~w~nName: ~tw~nController: ~w~n",
    Connections = [Row || {_, _, Type, _} = Row <- clause_node:connections(), Type =/= pending],
    [io_lib:format("=node:'~ts'~n", [node()]) |
     [io_lib:format(Format, [Type, Id, Node, Controller]) || {Node, Id, Type, Controller} <- Connections]];
lines(info) ->
    ["=memory\n" | [io_lib:format("~w: ~w~n", [Kind, Bytes]) || {Kind, Bytes} <- erlang:memory()]];
lines(loaded) ->
    Modules = [io_lib:format("~tw~n", [Module]) || Module <- erlang:loaded()],
    [io_lib:format("Current code: ~w~n", [clause_code:loaded_bytes()]) | Modules];
lines(procs) ->
    Items = [status, registered_name, initial_call, parent, message_queue_len, links, reductions, memory],
    [process(Pid, Facts) || Pid <- processes(), [_ | _] = Facts <- [process_info(Pid, Items)]].

process(Pid, Facts) ->
    [io_lib:format("=proc:~w~n", [Pid]) | lists:map(fun fact/1, Facts)].

fact({status, Status}) -> ["State: ", string:titlecase(atom_to_list(Status)), $\n];
fact({_, []}) -> [];
fact({registered_name, Name}) -> io_lib:format("Name: ~tw~n", [Name]);
fact({initial_call, {Module, Name, Arity}}) -> io_lib:format("Spawned as: ~tw:~tw/~w~n", [Module, Name, Arity]);
fact({parent, undefined}) -> "Spawned by: []\n";
fact({parent, Pid}) -> io_lib:format("Spawned by: ~w~n", [Pid]);
fact({message_queue_len, Length}) -> io_lib:format("Message queue length: ~w~n", [Length]);
fact({links, Links}) -> io_lib:format("Link list: ~w~n", [Links]);
fact({reductions, Count}) -> io_lib:format("Reductions: ~w~n", [Count]);
fact({memory, Bytes}) -> io_lib:format("Memory: ~w~n", [Bytes]).
