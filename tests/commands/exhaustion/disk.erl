%% However a write is buffered, a full disk is reported by the write or by the close.
-module(disk).
-export([main/1]).

main(_) ->
    show(whole, file:write_file("/dev/full", "text")),
    show(raw, write([raw])),
    show(delayed, write([delayed_write])),
    show(compressed, write([compressed])),
    show(copy, file:copy("/dev/zero", "/dev/full", 100000)),
    show(limit, file:write_file("large", <<0:80000>>)).

write(Modes) ->
    {ok, File} = file:open("/dev/full", [write | Modes]),
    case file:write(File, "text") of
        ok -> file:close(File);
        Error -> Error
    end.

show(Kind, {error, Reason}) -> io:format("~s ~p~n", [Kind, Reason]).
