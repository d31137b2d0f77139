%% The soak's work on a module that is replaced all the time, and is compiled to native code in between.
-module(soak_code).
-export([start/0]).

-include("soak.hrl").

-define(UPGRADED, soak_upgraded).

start() ->
    Versions = [version(Number) || Number <- [1, 2]],
    Upgrade = fun() -> upgrade(pick(Versions)) end,
    #{activities => [fun upgraded_code/0], prepare => Upgrade, disturb => Upgrade}.

version(Number) ->
    Version = "{version, [" ++ integer_to_list(Number) ++ "]}",
    Source = ["-module(soak_upgraded).", "-export([count/2, version/0, wrapper/1]).",
              "count(0, Last) -> Last; count(N, _) -> soak_upgraded:count(N - 1, " ++ Version ++ ").",
              "version() -> " ++ Version ++ ".",
              "wrapper(Tag) -> fun() -> {Tag, " ++ Version ++ "} end."],
    Forms = [element(2, erl_parse:parse_form(element(2, erl_scan:string(Form)))) || Form <- Source],
    {ok, ?UPGRADED, Beam} = compile:forms(Forms),
    Beam.

upgrade(Beam) ->
    case code:soft_purge(?UPGRADED) of
        true -> {module, _} = code:load_binary(?UPGRADED, "", Beam);
        false -> timer:sleep(1), upgrade(Beam)
    end.

%% The constants and the fun are held while their code is replaced, and perhaps freed.
upgraded_code() ->
    Counted = ?UPGRADED:count(rand:uniform(20000), none),
    Inlined = ?UPGRADED:version(),
    Wrapper = ?UPGRADED:wrapper(tag),
    timer:sleep(rand:uniform(4) - 1),
    Wrapped = try Wrapper() of {tag, Version} -> [Version] catch error:{badfun, _} -> [] end,
    [] = lists:usort([Counted, Inlined | Wrapped]) -- [{version, [1]}, {version, [2]}].
