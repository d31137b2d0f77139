%% Native coverage counts the functions and lines of the modules that are loaded while a mode is set, also in hot code,
%% and `cover` works over it.
%% otp: 27
-module(native_coverage).
-export([main/1]).

-include("../helpers/results.hrl").

-define(SOURCE, "-module(counted).
-export([sum/1, unused/0]).
sum(0) ->
    0;
sum(N) when N rem 2 =:= 0 ->
    Half = N / 2,
    Half * 2 + sum(N - 1);
sum(N) ->
    try
        N + sum(N - 1)
    after
        put(last, N)
    end.
unused() ->
    ok.
").

main(_) ->
    ok = file:write_file("counted.erl", ?SOURCE),
    fact("at first", {code:coverage_support(), code:get_coverage_mode(), code:get_coverage_mode(?MODULE)}),
    Modes = [none, function, function_counters, line, line_counters],
    [count(Options, Mode) || Options <- [[], [line_coverage]], Mode <- Modes],
    count([line_coverage, force_line_counters], function),
    fact("reset", {code:reset_coverage(counted), code:get_coverage(line, counted)}),
    show("unknown mode", fun() -> code:set_coverage_mode(branches) end),
    show("not loaded", fun() -> code:get_coverage_mode(no_such_module) end),
    show("does not count", fun() -> code:reset_coverage(?MODULE) end),
    from_files(),
    {ok, counted} = cover:compile("counted.erl"),
    counted:sum(300),
    fact("cover", cover:analyse(counted, calls, line)).

count(Options, Mode) ->
    {ok, counted, Beam} = compile:file("counted.erl", [binary | Options]),
    none = code:set_coverage_mode(Mode),
    {module, counted} = code:load_binary(counted, "", Beam),
    Mode = code:set_coverage_mode(none),
    Sums = lists:usort([counted:sum(300) || _ <- lists:seq(1, 20)]),
    Counts = [attempt(fun() -> code:get_coverage(Level, counted) end) || Level <- [function, line, cover_id_line]],
    fact(io_lib:format("~w ~w", [Options, Mode]), {Sums, code:get_coverage_mode(counted), Counts}).

%% The same file is loaded with and without counters, in either order.
from_files() ->
    {ok, counted} = compile:file("counted.erl", [line_coverage]),
    Load = fun(Mode) ->
        code:purge(counted),
        code:set_coverage_mode(Mode),
        {module, counted} = code:load_abs("counted"),
        code:set_coverage_mode(none),
        {counted:sum(2), code:get_coverage_mode(counted)}
    end,
    fact("from files", lists:map(Load, [line, none, function])).
