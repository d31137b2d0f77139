%% tools/clause/pack/clause_launcher.erl: starts programs whose entry point is not an escript's main/1.
%%
%% `clause pack` puts this module into the files that need it. It runs in the program's first process, and uses only
%% public functions, so that a stored file does not depend on the VM that packed it.
-module(clause_launcher).

-export([elixir/4, erlang/4, elixir_script/1, elixir_script/2, serve/1, run/1, gleam/3, compile/1]).

%% As a mix escript does: configure, start the application, then call main/1 with binaries. Settings is the module that
%% mix_settings.exs has made. It and the application may be nil.
-spec elixir([string()], module(), module(), atom()) -> term().
elixir(Arguments, Module, Settings, Application) ->
    start(elixir),
    Binaries = [unicode:characters_to_binary(Argument) || Argument <- Arguments],
    call_elixir("System", argv, [Binaries]),
    configure(Settings),
    start(Application),
    call_elixir("Kernel.CLI", run, [fun(_) -> Module:main(Binaries) end]).

%% The same, for a mix project in Erlang.
-spec erlang([string()], module(), module(), atom()) -> term().
erlang(Arguments, Module, Settings, Application) ->
    configure(Settings),
    start(Application),
    Module:main(Arguments).

%% Runs the script that clause-vm was given, as the `elixir` command does.
-spec elixir_script([string()]) -> term().
elixir_script(_Arguments) -> run_elixir(init:get_plain_arguments()).

%% The same, for a script in the packed tree.
-spec elixir_script([string()], atom()) -> term().
elixir_script(Arguments, File) -> run_elixir([filename:join(code:root_dir(), File) | Arguments]).

run_elixir(Words) ->
    start(elixir),
    start(logger),
    call_elixir("Kernel.CLI", main, [Words]).

%% Starts a service that has no boot script. As in a release, the VM ends if one of its applications does.
-spec serve([atom()]) -> ok.
serve([Settings | Applications]) ->
    configure(Settings),
    lists:foreach(fun(Application) -> start(Application, permanent) end, Applications).

-spec run([module()]) -> no_return().
run([Module]) ->
    process_flag(trap_exit, false),
    Module:main(init:get_plain_arguments()),
    erlang:halt(0).

configure(nil) ->
    ok;
configure(Settings) ->
    _ = [application:set_env(Application, Key, Value, [{persistent, true}])
         || {Application, Values} <- Settings:read(), {Key, Value} <- Values],
    ok.

start(nil) -> ok;
start(Application) -> start(Application, temporary).

start(Application, Type) ->
    case application:ensure_all_started(Application, Type) of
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
compiler_options(["-pa", Folder | Rest], Options) ->
    _ = code:add_patha(Folder),
    compiler_options(Rest, Options);
compiler_options(["+" ++ Option | Rest], Options) -> compiler_options(Rest, [list_to_atom(Option) | Options]);
compiler_options(Files, Options) -> {Options, Files}.
