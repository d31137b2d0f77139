%% tools/clause/pack/clause_launcher.erl: starts programs whose entry point is not an escript's main/1.
%%
%% `clause pack` puts this module into the files that need it. It runs in the program's first process, and uses only
%% public functions, so that a stored file does not depend on the VM that packed it.
-module(clause_launcher).

-export([elixir/4, gleam/3, compile/1]).

%% As a mix escript does: configure, start the application, then call main/1 with binaries.
-spec elixir([string()], module(), atom(), atom()) -> term().
elixir(Arguments, Module, Application, Environment) ->
    start(elixir),
    lists:foreach(fun(Name) -> configure(Name, Environment) end, ["config.exs", "runtime.exs"]),
    Binaries = [unicode:characters_to_binary(Argument) || Argument <- Arguments],
    call_elixir("System", argv, [Binaries]),
    start(Application),
    call_elixir("Kernel.CLI", run, [fun(_) -> Module:main(Binaries) end]).

configure(Name, Environment) ->
    Path = filename:join([code:root_dir(), "config", Name]),
    case filelib:is_regular(Path) of
        true ->
            Options = [{env, Environment}, {target, host}],
            Configuration = call_elixir("Config.Reader", 'read!', [unicode:characters_to_binary(Path), Options]),
            application:set_env(Configuration, [{persistent, true}]);
        false ->
            ok
    end.

start(Application) ->
    case application:ensure_all_started(Application) of
        {ok, _} ->
            ok;
        {error, {Failed, Reason}} ->
            io:format(standard_error, "cannot start the application ~tw: ~tp~n", [Failed, Reason]),
            erlang:halt(1)
    end.

%% The name is computed so that packing this module does not bring Elixir into every program.
call_elixir(Module, Function, Arguments) ->
    apply(list_to_atom("Elixir." ++ Module), Function, Arguments).

%% Gleam's runner ends the program itself, through init:stop/1, and with its own status.
-spec gleam([string()], module(), module()) -> no_return().
gleam(_Arguments, Runner, Module) ->
    Runner:run(Module),
    receive after infinity -> ok end.

%% The part of erlc's command line that `clause pack` and `clause golden` use.
-spec compile([string()]) -> no_return().
compile(Arguments) ->
    {Options, Files} = compiler_options(Arguments, [report_errors]),
    Results = [compile:file(File, Options) || File <- Files],
    erlang:halt(case lists:member(error, Results) of true -> 1; false -> 0 end).

compiler_options(["-W0" | Rest], Options) -> compiler_options(Rest, Options);
compiler_options(["-o", Folder | Rest], Options) -> compiler_options(Rest, [{outdir, Folder} | Options]);
compiler_options(["-I", Folder | Rest], Options) -> compiler_options(Rest, Options ++ [{i, Folder}]);
compiler_options(["+" ++ Option | Rest], Options) -> compiler_options(Rest, [list_to_atom(Option) | Options]);
compiler_options(Files, Options) -> {Options, Files}.
