%% win32reg reads keys and values of each kind, and refuses to write.
%% only-windows: only there is a registry
-module(registry).
-export([main/1]).
-include("../helpers/lines.hrl").

main(_) ->
    Name = "clause-test-" ++ os:getpid(),
    Key = "HKCU\\Software\\" ++ Name,
    [os:cmd(["reg add ", Key, Rest, " /f"])
     || Rest <- [" /ve /d plain", " /v Count /t REG_DWORD /d 7", " /v Raw /t REG_BINARY /d 00ff",
                 " /v Long /d " ++ lists:duplicate(500, $x), "\\inner"]],
    {ok, Handle} = win32reg:open([read]),
    show("change", win32reg:change_key(Handle, "\\hkcu\\Software\\" ++ Name ++ "\\inner\\..")),
    show("current", win32reg:current_key(Handle) =:= {ok, "\\hkey_current_user\\Software\\" ++ Name}),
    show("missing", [win32reg:change_key(Handle, Path) || Path <- ["nowhere", "\\no_root"]]),
    show("sub-keys", win32reg:sub_keys(Handle)),
    show("values", [win32reg:value(Handle, Value) || Value <- [default, "COUNT", "Raw", "none"]]),
    show("long", win32reg:value(Handle, "Long") =:= {ok, lists:duplicate(500, $x)}),
    show("names", lists:sort([Value || {Value, _} <- element(2, win32reg:values(Handle))])),
    show("writing", [win32reg:open([write]), win32reg:set_value(Handle, "Count", 8)]),
    ok = win32reg:close(Handle),
    os:cmd(["reg delete ", Key, " /f"]),
    true = os:putenv("Colour", "red"),
    show("expanded", win32reg:expand("a %COLOUR% b 100%")).
