%% stdlib/boot/clause_flags.erl: erl's command line, which vm/launch has parsed, and the emulator's flags that are
%% settings of the running system.
-module(clause_flags).

-export([all/0, occurrences/1, first/2, actions/0, plain_arguments/0, words/0, runs_main/0, apply_emulator_flags/0]).
-export([raw_flags/0, raw_actions/0, raw_plain_arguments/0, raw_words/0, emulator/1, emulator_text/1, commands_folder/0]).
-export_type([argument/0]).

-type argument() :: string() | {error | incomplete, string(), binary()}.

-spec all() -> [{atom(), [argument()]}].
all() ->
    Own = [{Name, Values} || Name <- [root, bindir, progname, home], Values <- implied(Name)],
    Own ++ [{list_to_atom(clause_code_path:to_name(Name)), decode(Values)} || {Name, Values} <- ?MODULE:raw_flags()].

%% The values of each flag of that name.
-spec occurrences(term()) -> [[argument()]].
occurrences(Flag) when is_atom(Flag) ->
    Wanted = atom_to_binary(Flag, utf8),
    implied(Flag) ++ [decode(Values) || {Name, Values} <- ?MODULE:raw_flags(), Name =:= Wanted] ++ by_default(Flag);
occurrences(_) ->
    [].

implied(root) -> [[code:root_dir()]];
implied(bindir) -> [decode([?MODULE:commands_folder()])];
implied(progname) -> [[case runs_main() of true -> "clause-vm"; false -> "erl" end]];
implied(home) -> [[Folder] || Folder <- [home(os:type())], Folder =/= false];
implied(_) -> [].

home({unix, _}) -> os:getenv("HOME");
home({win32, _}) -> os:getenv("HOME", os:getenv("USERPROFILE")).

by_default(epmd_port) -> [[Port] || [_ | _] = Port <- [os:getenv("ERL_EPMD_PORT")]];
by_default(_) -> [].

%% For a flag that takes one value.
-spec first(atom(), Default) -> argument() | Default.
first(Flag, Default) ->
    case occurrences(Flag) of
        [[Value | _] | _] -> Value;
        _ -> Default
    end.

-spec actions() -> [{s | run | eval | 'S', [argument()]}].
actions() -> [{binary_to_atom(Kind, utf8), decode(Values)} || {Kind, Values} <- ?MODULE:raw_actions()].

-spec plain_arguments() -> [argument()].
plain_arguments() -> decode(?MODULE:raw_plain_arguments()).

%% The whole command line, with what variables and files have added to it.
-spec words() -> [argument()].
words() -> hd(implied(progname)) ++ decode(?MODULE:raw_words()).

-spec runs_main() -> boolean().
runs_main() -> lists:member({<<"s">>, [<<"init">>, <<"run_main">>]}, ?MODULE:raw_actions()).

decode(Words) -> [unicode:characters_to_list(Word, file:native_name_encoding()) || Word <- Words].

%% Before the program's first process is made, since they are its defaults too.
-spec apply_emulator_flags() -> ok.
apply_emulator_flags() ->
    Defaults = [{hms, min_heap_size}, {hmbs, min_bin_vheap_size}, {hmqd, message_queue_data}, {pad, async_dist}],
    _ = [clause_process:set_default(Setting, Value) || {Setting, Value} <- given(Defaults)],
    case given([{hmax, size}, {hmaxk, kill}, {hmaxel, error_logger}, {hmaxib, include_shared_binaries}]) of
        [] -> ok;
        Limit -> clause_process:set_default(max_heap_size, maps:from_list([{size, 0} | Limit]))
    end,
    case string:list_to_integer(os:getenv("ERL_FULLSWEEP_AFTER", "")) of
        {Count, ""} -> clause_process:set_default(fullsweep_after, Count);
        _ -> ok
    end,
    Limits = [{zosrl, outstanding_system_requests_limit}],
    _ = [clause_system:swap_setting(Setting, Value) || {Setting, Value} <- given(Limits)],
    _ = ?MODULE:emulator(pc) =:= unicode andalso clause_system:swap_setting(prints_unicode, 1),
    _ = ?MODULE:emulator('B') =:= i andalso os:set_signal(sigint, ignore),
    _ = [code:set_coverage_mode(coverage_mode(Value)) || {_, Value} <- given([{'JPcover', coverage}])],
    case {?MODULE:emulator(sbt), ?MODULE:emulator_text(sct), ?MODULE:emulator(ssrct) =:= undefined} of
        {undefined, undefined, true} -> ok;
        {Binding, Topology, MayDetect} -> clause_processors:apply_flags(Binding, Topology, MayDetect)
    end.

coverage_mode(true) -> line_counters;
coverage_mode(false) -> none;
coverage_mode(Mode) -> Mode.

given(Rows) -> [{Setting, Value} || {Flag, Setting} <- Rows, Value <- [?MODULE:emulator(Flag)], Value =/= undefined].

%%% Builtins

-spec raw_flags() -> [{binary(), [binary()]}].
raw_flags() -> erlang:nif_error(undefined).

-spec raw_actions() -> [{binary(), [binary()]}].
raw_actions() -> erlang:nif_error(undefined).

-spec raw_plain_arguments() -> [binary()].
raw_plain_arguments() -> erlang:nif_error(undefined).

-spec raw_words() -> [binary()].
raw_words() -> erlang:nif_error(undefined).

%% The value of a flag such as +hms, by its name without the sign, or `undefined`.
-spec emulator(atom()) -> atom() | integer().
emulator(_Name) -> erlang:nif_error(undefined).

-spec emulator_text(atom()) -> string() | undefined.
emulator_text(_Name) -> erlang:nif_error(undefined).

-spec commands_folder() -> binary().
commands_folder() -> erlang:nif_error(undefined).
