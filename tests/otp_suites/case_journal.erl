%% A Common Test hook that notes each case's start and verdict at once, so that they outlast a crash of the VM.
%% It works in the folder that $JOURNAL_FOLDER names:
%%   journal  gets a line for each event: its kind, the case's name with its groups, and a reason, between tabs
%%   defer    names the cases that are not to be run this time, one on each line
%% Cases whose own name matches the regular expression in $LEAVE_OUT are never run.
-module(case_journal).
-export([init/2, post_init_per_suite/4, post_init_per_group/5]).
-export([pre_init_per_testcase/4, post_init_per_testcase/5, post_end_per_testcase/5]).

-record(plan, {journal :: file:filename(), deferred :: [binary()], left_out :: string()}).

-spec init(term(), term()) -> {ok, #plan{}}.
init(_Id, _Options) ->
    Folder = os:getenv("JOURNAL_FOLDER"),
    {ok, Deferred} = file:read_file(filename:join(Folder, "defer")),
    {ok, #plan{journal = filename:join(Folder, "journal"),
               deferred = binary:split(Deferred, <<"\n">>, [global]),
               left_out = os:getenv("LEAVE_OUT")}}.

-spec post_init_per_suite(module(), list(), Result, #plan{}) -> {Result, #plan{}}.
post_init_per_suite(_Suite, Config, Result, Plan) ->
    after_setup(name(init_per_suite, Config), Result, Plan).

-spec post_init_per_group(module(), atom(), list(), Result, #plan{}) -> {Result, #plan{}}.
post_init_per_group(_Suite, _Group, Config, Result, Plan) ->
    after_setup(name(init_per_group, Config), Result, Plan).

-spec pre_init_per_testcase(module(), atom(), term(), #plan{}) -> {term(), #plan{}}.
pre_init_per_testcase(_Suite, Case, Config, Plan) when is_list(Config) ->
    Name = name(Case, Config),
    case {re:run(atom_to_binary(Case), Plan#plan.left_out), lists:member(Name, Plan#plan.deferred)} of
        {{match, _}, _} -> pass_over(left_out, Name, Plan);
        {nomatch, true} -> pass_over(deferred, Name, Plan);
        {nomatch, false} ->
            note(started, Name, "", Plan),
            {Config, Plan}
    end;
pre_init_per_testcase(_Suite, _Case, SkipOrFail, Plan) ->
    {SkipOrFail, Plan}.

-spec post_init_per_testcase(module(), atom(), list(), Result, #plan{}) -> {Result, #plan{}}.
post_init_per_testcase(_Suite, Case, Config, Result, Plan) ->
    after_setup(name(Case, Config), Result, Plan).

-spec post_end_per_testcase(module(), atom(), list(), Result, #plan{}) -> {Result, #plan{}}.
post_end_per_testcase(_Suite, Case, Config, Result, Plan) ->
    Name = name(Case, Config),
    case proplists:get_value(tc_status, Config) of
        ok -> note(passed, Name, "", Plan);
        {skipped, Reason} -> note(skipped, Name, describe(Reason), Plan);
        Status -> note(failed, Name, describe({Status, Result}), Plan)
    end,
    {Result, Plan}.

pass_over(Event, Name, Plan) ->
    note(Event, Name, "", Plan),
    {{skip, ?MODULE}, Plan}.

after_setup(Name, Result, Plan) ->
    case Result of
        _ when Result =:= ok; is_list(Result) -> ok;
        {skip, ?MODULE} -> ok;
        {Skip, Reason} when Skip =:= skip; Skip =:= skipped -> note(skipped, Name, describe(Reason), Plan);
        _ -> note(failed, Name, describe(Result), Plan)
    end,
    {Result, Plan}.

name(Case, Config) ->
    Innermost = proplists:get_value(tc_group_properties, Config, []),
    Groups = [Group || Properties <- [Innermost | proplists:get_value(tc_group_path, Config, [])],
                       {name, Group} <- Properties],
    unicode:characters_to_binary(lists:join("/", [atom_to_binary(Part) || Part <- lists:reverse([Case | Groups])])).

describe(Term) ->
    io_lib:format("~0tp", [Term], [{chars_limit, 1500}]).

note(Event, Name, Reason, #plan{journal = Journal}) ->
    Line = unicode:characters_to_binary([atom_to_binary(Event), $\t, Name, $\t, Reason, $\n]),
    ok = file:write_file(Journal, Line, [append, raw]).
