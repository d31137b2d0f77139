%% stdlib/file/ram_file.erl: files in memory, which file:open/2 makes for the mode `ram`. Once open, they are raw files.
-module(ram_file).

-export([open/2, close/1, get_file/1, get_size/1]).

-spec open(iodata(), [term()]) -> {ok, file:fd()} | {error, term()}.
open(Contents, Modes) ->
    case [Mode || Mode <- Modes, not lists:member(Mode, [ram, read, write, binary])] of
        %% Reading is always allowed, for the sake of get_file/1.
        [] -> prim_file:wrap(clause_file:open_in_memory(Contents, [read | Modes]), Modes);
        [_ | _] -> {error, badarg}
    end.

-spec close(file:fd()) -> ok | {error, term()}.
close(Handle) -> file:close(Handle).

-spec get_file(file:fd()) -> {ok, binary() | [byte()]} | {error, term()}.
get_file(Handle) ->
    case get_size(Handle) of
        {ok, 0} -> file:read(Handle, 0);
        {ok, Size} -> file:pread(Handle, 0, Size);
        Error -> Error
    end.

-spec get_size(file:fd()) -> {ok, non_neg_integer()} | {error, term()}.
get_size(Handle) ->
    case file:position(Handle, cur) of
        {ok, Position} ->
            Size = file:position(Handle, eof),
            {ok, Position} = file:position(Handle, Position),
            Size;
        Error ->
            Error
    end.
