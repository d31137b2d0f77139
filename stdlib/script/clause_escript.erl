%% stdlib/script/clause_escript.erl: the two ways in which an escript reads its own archive: escript:extract/2, which a
%% builtin sends here, and paths that go through the script's file as through a folder.
%%
%% Runs in the calling process.
-module(clause_escript).

-export([extract/2, in_own_archive/2]).
-export([original_extract/2, program_identity/0]).

-include_lib("kernel/include/file.hrl").

%% A packed program is no escript, so the packer keeps one in the tree for a program that may ask.
-spec extract(file:filename(), list()) -> {ok, list()} | {error, term()}.
extract(File, Options) ->
    case clause_system:property(escript) of
        [_ | _] = Copy ->
            case is_program(File) of
                true -> ?MODULE:original_extract(filename:join(clause_system:root(), Copy), Options);
                false -> ?MODULE:original_extract(File, Options)
            end;
        [] ->
            ?MODULE:original_extract(File, Options)
    end.

%% Applies a function of prim_file to a name such as SCRIPT/app/priv/data. The archive lies at the packed tree's root.
-spec in_own_archive(read_file | list_dir | read_file_info | read_link_info, file:name_all()) ->
    {ok, term()} | {error, term()}.
in_own_archive(Operation, Name) ->
    TopNames = string:lexemes(clause_system:property(archive_names), "/"),
    [First | Parts] = filename:split(Name),
    case TopNames =/= [] andalso parts_after_program(First, Parts) of
        false -> {error, enotdir};
        [] when Operation =:= list_dir -> {ok, TopNames};
        Inner -> prim_file:Operation(filename:join([clause_system:root() | Inner]))
    end.

parts_after_program(Path, Parts) ->
    case {is_program(Path), Parts} of
        {true, _} -> without_dots(Parts, []);
        {false, []} -> false;
        {false, [Next | Rest]} -> parts_after_program(filename:join(Path, Next), Rest)
    end.

%% An archive has no links, so ".." is resolved by name. It leads nowhere from the archive's top.
without_dots(["." | Rest], Kept) -> without_dots(Rest, Kept);
without_dots([".." | _], []) -> false;
without_dots([".." | Rest], [_ | Above]) -> without_dots(Rest, Above);
without_dots([Part | Rest], Kept) -> without_dots(Rest, [Part | Kept]);
without_dots([], Kept) -> lists:reverse(Kept).

is_program(File) ->
    case prim_file:read_file_info(File) of
        {ok, #file_info{major_device = Device, inode = Inode}} -> {Device, Inode} =:= ?MODULE:program_identity();
        {error, _} -> false
    end.

%%% Builtins

%% OTP's own escript:extract/2.
-spec original_extract(file:filename(), list()) -> {ok, list()} | {error, term()}.
original_extract(_File, _Options) -> erlang:nif_error(undefined).

%% The device and inode of the file that was started.
-spec program_identity() -> {non_neg_integer(), non_neg_integer()}.
program_identity() -> erlang:nif_error(undefined).
