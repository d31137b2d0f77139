%% stdlib/file/raw_file_io.erl: opens a raw file. Buffering is prim_file's own; compression is left to the layers in
%% OTP's kernel, which call back here for the file beneath.
-module(raw_file_io).

-export([open/2]).

-spec open(file:name_all(), [term()]) -> {ok, file:fd()} | {error, term()}.
open(Name, Modes) ->
    case [Mode || Mode <- Modes, is_compression(Mode)] of
        [] -> prim_file:wrap(clause_file:open(Name, Modes), Modes);
        Compression -> open_compressed(Name, Modes, Compression)
    end.

is_compression({zstd, _}) -> true;
is_compression(Mode) -> Mode =:= compressed orelse Mode =:= compressed_one.

open_compressed(Name, Modes, Compression) ->
    case lists:member(binary, Modes) of
        true ->
            Implied = [read || not lists:any(fun(Mode) -> lists:member(Mode, Modes) end, [write, append, exclusive])],
            raw_file_io_compressed:open_layer(Name, Implied ++ (Modes -- Compression), Compression);
        false ->
            raw_file_io_list:open_layer(Name, [binary | Modes], [list])
    end.
