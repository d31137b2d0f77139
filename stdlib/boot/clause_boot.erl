%% stdlib/boot/clause_boot.erl: the process that does what erl's command line asks: it follows the boot script, and then
%% runs each -s, -run and -eval in turn. The main/1 of a script is one of those.
-module(clause_boot).

-export([start_link/0, run/0, fail/2]).

-spec start_link() -> pid().
start_link() ->
    clause_flags:apply_emulator_flags(),
    _ = clause_flags:runs_main() orelse clause_exit:run_as_service(),
    init:note(progress, preloaded),
    spawn_link(?MODULE, run, []).

-spec run() -> ok.
run() ->
    try
        Script = clause_boot_script:read(),
        clause_boot_script:load_code(Script),
        start_heart(),
        clause_parameters:take_effect(),
        clause_console:start(console()),
        process_flag(trap_exit, true),
        clause_boot_script:start_applications(Script),
        clause_flags:actions()
    of
        Actions -> run_actions(Actions)
    catch
        Class:Reason:Stacktrace -> fail_by("the boot script", Class, Reason, Stacktrace)
    end.

start_heart() ->
    case clause_flags:occurrences(heart) =/= [] andalso heart:start() of
        {error, Reason} -> fail("-heart: its program could not start (~0tp)", [Reason]);
        _ -> ok
    end.

%% Of several such flags, the last counts.
console() -> console(clause_flags:raw_flags(), shell).

console([{<<"user">>, [Module]} | Flags], _) ->
    console(Flags, {user, binary_to_atom(Module)});
console([{Name, []} | Flags], _) when
    Name =:= <<"noshell">>; Name =:= <<"noinput">>; Name =:= <<"oldshell">>; Name =:= <<"nouser">>
->
    console(Flags, binary_to_atom(Name));
console([_ | Flags], Kind) ->
    console(Flags, Kind);
console([], Kind) ->
    Kind.

run_actions([{s, ["init", "run_main"]} | _]) ->
    init ! booted,
    process_flag(trap_exit, false),
    init:run_main();
run_actions([{Kind, Words} | Actions]) ->
    case whereis(user) of
        undefined -> true;
        User -> group_leader(User, self())
    end,
    try
        run_action(Kind, Words)
    catch
        Class:Reason:Stacktrace ->
            What = lists:join($\s, [[$- | atom_to_list(Kind)] | [text(Word) || Word <- Words]]),
            fail_by(What, Class, Reason, Stacktrace)
    end,
    run_actions(Actions);
run_actions([]) ->
    ok.

text({_, Decoded, _}) -> Decoded;
text(Word) -> Word.

run_action(eval, [Text]) -> evaluate(Text);
run_action(eval, Words) -> fail("-eval takes one word, and has ~w; put the expression in quotes", [length(Words)]);
run_action('S', []) -> fail("-S lacks a module", []);
run_action('S', [Module]) -> call(Module, "start", [[]]);
run_action('S', [Module, Function | Arguments]) -> call(Module, Function, [Arguments]);
run_action(_, []) -> ok;
run_action(_, [Module]) -> call(Module, "start", []);
run_action(_, [Module, Function]) -> call(Module, Function, []);
run_action(s, [Module, Function | Arguments]) -> call(Module, Function, [[list_to_atom(Word) || Word <- Arguments]]);
run_action(run, [Module, Function | Arguments]) -> call(Module, Function, [Arguments]).

call(Module, Function, Arguments) -> apply(list_to_atom(Module), list_to_atom(Function), Arguments).

evaluate(Text) ->
    case clause_eval:parse(Text) of
        {ok, Expressions} -> erl_eval:exprs(Expressions, erl_eval:new_bindings());
        {error, {_, Module, What}} -> fail("-eval ~ts: ~ts", [Text, Module:format_error(What)])
    end.

-spec fail_by(io_lib:chars(), error | exit | throw, term(), erlang:stacktrace()) -> no_return().
fail_by(What, Class, Reason, Stacktrace) ->
    clause_without_otp:has_otp() orelse clause_without_otp:fatal("the boot has failed", Reason),
    Options = #{stack_trim_fun => fun(Module, _Function, _Arity) -> Module =:= ?MODULE end},
    fail("~ts:~n~ts", [What, string:trim(erl_error:format_exception(Class, Reason, Stacktrace, Options))]).

%% Ends the VM with status 1. The first words are OTP's, since tools look for them.
-spec fail(io:format(), list()) -> no_return().
fail(Format, Arguments) ->
    erlang:halt(lists:flatten(io_lib:format("Runtime terminating during boot: " ++ Format, Arguments))).
