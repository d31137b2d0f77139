%% stdlib/file/raw_file_io.erl: opens a raw file. Buffering is prim_file's own; compression is left to the layers in
%% OTP's kernel, which call back here for the file beneath.
-module(raw_file_io).

-export([open/2, watch/1]).

-spec open(file:name_all(), [term()]) -> {ok, file:fd()} | {error, term()}.
open(Name, Modes) ->
    case [Mode || Mode <- Modes, is_compression(Mode)] of
        [] -> open_plain(Name, Modes, lists:keyfind(layer_for, 1, Modes));
        Compression -> open_compressed(Name, Modes, Compression)
    end.

open_plain(Name, Modes, false) ->
    prim_file:wrap(clause_file:open(Name, Modes), Modes);
open_plain(Name, Modes, {layer_for, Opener}) ->
    %% This is a layer's own process. One that writes outlives its opener, to finish the compressed stream.
    Watcher = watch(Opener),
    Result = open_plain(Name, Modes, false),
    _ = (lists:member(read, Modes) andalso may_block(Result)) orelse exit(Watcher, kill),
    Result.

may_block({ok, Handle}) -> prim_file:is_stream(Handle);
may_block(_) -> false.

%% While the caller is blocked, perhaps for ever, it cannot see its owner end. The process that this starts ends it
%% then, which cancels its call.
-spec watch(pid()) -> pid().
watch(Owner) ->
    Server = self(),
    spawn(fun() ->
        _ = [monitor(process, Pid) || Pid <- [Owner, Server]],
        receive
            {'DOWN', _, process, Owner, normal} -> exit(Server, shutdown);
            {'DOWN', _, process, Owner, Reason} -> exit(Server, Reason);
            {'DOWN', _, process, Server, _} -> true
        end
    end).

is_compression({zstd, _}) -> true;
is_compression(Mode) -> Mode =:= compressed orelse Mode =:= compressed_one.

open_compressed(Name, Modes, Compression) ->
    case lists:member(binary, Modes) of
        true ->
            Implied = [read || not lists:any(fun(Mode) -> lists:member(Mode, Modes) end, [write, append, exclusive])],
            Opener = proplists:get_value(served_for, Modes, self()),
            Beneath = [{layer_for, Opener} | Implied] ++ (Modes -- Compression),
            raw_file_io_compressed:open_layer(Name, Beneath, Compression);
        false ->
            raw_file_io_list:open_layer(Name, [binary | Modes], [list])
    end.
