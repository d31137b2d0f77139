%% A collection stops at the part of a deep stack that it has seen before. No term there may be lost, whether the stack
%% grows, shrinks or is unwound between collections, and no trace may show how the collector marks its place.
-module(deep_stacks).
-export([main/1]).

-define(DEPTH, 3000).

main(_) ->
    io:format("descent: ~w~n", [descend(?DEPTH, fun() -> 0 end)]),
    io:format("up and down: ~w~n", [waves(?DEPTH)]),
    io:format("full collection: ~w~n", [descend(?DEPTH, fun() -> garbage_collect(), churn(), 0 end)]),
    io:format("unwinding: ~w~n", [catching(?DEPTH)]),
    erlang:system_flag(backtrace_depth, 64),
    io:format("modules in a trace: ~w~n", [tracing(?DEPTH)]).

%% Each frame holds a fresh term, and checks it on the way back.
descend(0, Bottom) ->
    Bottom();
descend(N, Bottom) ->
    Held = held(N),
    Sum = descend(N - 1, Bottom),
    Held = held(N),
    Sum + 1.

%% The frames that it has returned to hold new terms when it goes down again.
waves(0) ->
    0;
waves(N) ->
    Sum = waves(N - 1),
    Held = held(N + Sum),
    Extra = case N rem 500 of
                0 -> descend(700, fun() -> churn(), 0 end);
                _ -> 1
            end,
    Held = held(N + Sum),
    Sum + Extra.

catching(0) ->
    churn(),
    throw(0);
catching(N) when N rem 1000 =:= 0 ->
    Held = held(N),
    try catching(N - 1) of
        _ -> unreachable
    catch
        throw:Count when N < ?DEPTH -> churn(), Held = held(N), throw(Count + 1);
        throw:Count -> Held = held(N), Count + 1
    end;
catching(N) ->
    [catching(N - 1)].

tracing(0) ->
    churn(),
    [];
tracing(N) ->
    Modules = tracing(N - 1),
    {current_stacktrace, Trace} = process_info(self(), current_stacktrace),
    Near = [Module || N < ?DEPTH - 100, {Module, _, _, _} <- lists:sublist(Trace, 2)],
    lists:usort(Near ++ Modules).

held(N) ->
    {N, integer_to_list(N), #{binary => binary:copy(<<N:32>>, N rem 30)}}.

churn() ->
    [garbage_collect(self(), [{type, minor}]) || _ <- lists:seq(1, 3)].
