%% The programs of limits_test.py. The argument names what one process does while another looks on.
-module(runaway).
-export([main/1]).

main([Kind]) ->
    Bystander = spawn(fun() -> hold(lists:seq(1, 100000)) end),
    [io:format("~p~n", [outcome(Kind)]) || _ <- [once, twice]],
    Bystander ! {report, self()},
    receive
        {length, Length} -> io:format("~p~n", [Length])
    end,
    {ok, Status} = file:read_file("/proc/self/status"),
    [_, Rest] = binary:split(Status, <<"VmHWM:">>),
    {Kilobytes, _} = string:to_integer(string:trim(Rest)),
    io:format("~p~n", [Kilobytes div 1024]).

outcome(Kind) ->
    {_, Monitor} = spawn_monitor(fun() -> exit(catch run(Kind, length(Kind))) end),
    receive
        {'DOWN', Monitor, _, _, Reason} -> Reason
    end.

hold(List) ->
    receive
        {report, To} -> To ! {length, length(List)}
    end.

%% The second argument keeps the compiler from knowing the sizes.
run("recursion", Any) -> recurse(Any);
run("list", Any) -> forever(fun(List) -> [Any | List] end, []);
run("binary", Any) -> forever(fun(Binary) -> <<Binary/binary, Any:8000>> end, <<>>);
run("binaries", Any) -> forever(fun(List) -> [<<Any:8000>> | List] end, []);
run("doubling", Any) -> forever(fun(Binary) -> <<Any, Binary/binary, Binary/binary>> end, <<>>);
run("huge", Any) -> <<0:(Any bsl 38)>>;
run("huge_guard", Any) when <<0:(Any bsl 38)>> =:= <<>> -> empty;
run("huge_guard", _) -> forever(fun(Same) -> Same end, 0);
run("huge_copy", Any) -> binary:copy(<<1>>, Any bsl 34);
run("huge_iolist", Any) -> iolist_to_binary(lists:duplicate(100000, <<Any:8000000>>));
run("mailbox", Any) -> flood(fun() -> lists:seq(1, Any) end);
run("binary_mailbox", Any) -> flood(fun() -> <<Any:80000>> end);
run("table", Any) -> fill(ets:new(rows, []), lists:seq(1, 10 * Any));
run("inflating", _) -> inflate_all(lists:duplicate(2000, zlib:gzip(<<0:8000000>>)));
run("spawning", _) -> forever(fun(List) -> spawn(fun() -> hold(List) end), List end, lists:seq(1, 1000));
run("garbage", Any) -> lists:foreach(fun(_) -> lists:seq(Any, 500000) end, lists:seq(1, 40));
run("endless_file", _) -> file:read_file("/dev/zero");
run("compressed_term", _) -> reason(fun binary_to_term/1, <<131, 80, (1 bsl 30):32, 0:(1 bsl 24)>>).

%% Several members, each of a megabyte, in one stream.
inflate_all(Members) ->
    Stream = zlib:open(),
    zlib:inflateInit(Stream, 31, reset),
    zlib:inflate(Stream, Members).

reason(Function, Argument) ->
    try
        Function(Argument)
    catch
        error:Reason -> Reason
    end.

%% A compiler that can see that it never returns makes a loop of it.
recurse(Depth) ->
    case get(depth) of
        Depth -> 0;
        _ -> 1 + recurse(Depth + 1)
    end.

forever(Step, State) -> forever(Step, Step(State)).

fill(Table, Value) -> forever(fun(Key) -> ets:insert(Table, {Key, Value}), Key + 1 end, 0).

flood(Make) ->
    Receiver = self(),
    spawn_link(fun() -> forever(fun(_) -> Receiver ! Make() end, start) end),
    hold([]).
