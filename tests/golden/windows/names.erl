%% The names of files, of variables and of the system, on Windows.
%% only-windows: it is about drives, backslashes and names that ignore case
-module(names).
-export([main/1]).
-include("itself.hrl").
-include_lib("kernel/include/file.hrl").

main([]) ->
    show("system", {os:type(), erlang:system_info(system_architecture)}),
    {ok, [Drive, $:, $/ | _] = Folder} = file:get_cwd(),
    show("the folder is as OTP spells it", Drive >= $a andalso not lists:member($\\, Folder)),

    ok = file:make_dir("日本 😀"),
    ok = file:write_file("日本 😀\\é.txt", "one\r\ntwo\n\x1a"),
    show("listed", [unicode:characters_to_binary(Name) || Name <- element(2, file:list_dir("日本 😀"))]),
    show("by another spelling", file:read_file(filename:nativename(filename:absname("日本 😀/É.TXT")))),
    Long = filename:join(lists:duplicate(8, lists:duplicate(50, $d)) ++ ["file"]),
    ok = filelib:ensure_dir(Long),
    ok = file:write_file(Long, "far"),
    show("a long path", file:read_file(Long)),

    {ok, Open} = file:open("open", [write, raw]),
    show("renamed while open", file:rename("open", "moved")),
    ok = file:close(Open),
    ok = file:write_file("run.bat", ""),
    show("executable by its suffix", [mode(Name) band 8#111 =/= 0 || Name <- ["run.bat", "moved"]]),
    show("the null device", file:write_file("NUL", "gone")),

    Packed = filename:join(code:lib_dir(kernel), "ebin/kernel.app"),
    show("a packed file", [filelib:is_regular(Name) || Name <- [Packed, filename:nativename(filename:absname(Packed))]]),

    true = os:putenv("Mixed", "1"),
    true = os:putenv("MIXED", "2"),
    show("variables", [Value || {Name, Value} <- os:env(), string:equal(Name, "mixed", true)]),
    show("the calendar", [calendar:system_time_to_universal_time(-86400, second),
                          erlang:posixtime_to_universaltime(-86400), erlang:posixtime_to_universaltime(1 bsl 36)]),
    show("the system's certificates", length(public_key:cacerts_get()) > 10).

mode(Name) ->
    {ok, #file_info{mode = Mode}} = file:read_file_info(Name),
    Mode.
