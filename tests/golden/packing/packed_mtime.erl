%% A packed file has a time of modification, of which web servers make its ETag.
-module(packed_mtime).
-export([main/1]).
-include_lib("kernel/include/file.hrl").
main(_) ->
    {ok, Info} = file:read_file_info(filename:join(code:lib_dir(kernel), "include/file.hrl"), [{time, posix}]),
    io:format("has an mtime: ~p~n", [Info#file_info.mtime > 0]).
