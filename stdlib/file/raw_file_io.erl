%% stdlib/file/raw_file_io.erl: opens a raw file. Buffering is prim_file's own; compression is left to the layers in
%% OTP's kernel, which call back here for the file beneath.
-module(raw_file_io).

-export([open/2, watch/1, is_compression/1]).

%% How long a write to a compressed stream may go on after its opener has ended.
-define(GRACE_MILLISECONDS, 100).

-spec open(file:name_all(), [term()]) -> {ok, file:fd()} | {error, term()}.
open(Name, Modes) ->
    case [Mode || Mode <- Modes, is_compression(Mode)] of
        [] -> open_plain(Name, Modes, lists:keyfind(layer_for, 1, Modes));
        Compression -> open_compressed(Name, Modes, Compression)
    end.

open_plain(Name, Modes, false) ->
    prim_file:wrap(clause_file:open(Name, Modes), Modes);
open_plain(Name, Modes, {layer_for, Opener, Caller}) ->
    %% This is a layer's own process. One that writes outlives its opener, to finish the compressed stream.
    Watcher = watch(Opener),
    Result = open_plain(Name, Modes, false),
    _ = case {may_block(Result), lists:member(read, Modes)} of
        {true, true} -> Watcher;
        {true, false} -> exit(Watcher, kill), watch_writes(Opener, Caller);
        {false, _} -> exit(Watcher, kill)
    end,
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

%% Ends the calling layer if a blocked write keeps it from learning of its opener's end. Caller is the process that
%% uses the layer: the opener, or the I/O server that would pass the news on.
watch_writes(Opener, Caller) ->
    Layer = self(),
    spawn(fun() ->
        _ = [monitor(process, Pid) || Pid <- [Opener, Layer]],
        receive
            {'DOWN', _, process, Opener, _} -> end_if_blocked(Layer, Caller, Opener);
            {'DOWN', _, process, Layer, _} -> true
        end
    end).

end_if_blocked(Layer, Caller, Opener) ->
    receive
        {'DOWN', _, process, Layer, _} -> true
    after ?GRACE_MILLISECONDS ->
        case waits_unaware(Layer, Opener) orelse waits_unaware(Caller, Opener) of
            true -> exit(Layer, shutdown);
            false -> end_if_blocked(Layer, Caller, Opener)
        end
    end.

waits_unaware(Pid, Ended) ->
    case process_info(Pid, [status, messages]) of
        [{status, waiting}, {messages, Messages}] ->
            lists:member(Ended, [Watched || {'DOWN', _, process, Watched, _} <- Messages]);
        _ ->
            false
    end.

-spec is_compression(term()) -> boolean().
is_compression({zstd, _}) -> true;
is_compression(Mode) -> Mode =:= compressed orelse Mode =:= compressed_one.

open_compressed(Name, Modes, Compression) ->
    case lists:member(binary, Modes) of
        true ->
            Implied = [read || not lists:any(fun(Mode) -> lists:member(Mode, Modes) end, [write, append, exclusive])],
            Opener = proplists:get_value(served_for, Modes, self()),
            Beneath = [{layer_for, Opener, self()} | Implied] ++ (Modes -- Compression),
            raw_file_io_compressed:open_layer(Name, Beneath, Compression);
        false ->
            raw_file_io_list:open_layer(Name, [binary | Modes], [list])
    end.
