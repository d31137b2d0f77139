%% Fetches a page over HTTPS, and writes it to standard output.
%%
%%     build/bin/clause pack --standalone -o fetch examples/fetch.erl
%%     ./fetch https://www.erlang.org/
%%     ./fetch https://localhost:8443/ authority.pem
%%
%% The server must prove its name with a certificate from one of the system's authorities, or from one in the file.
-module(fetch).
-export([main/1]).

-spec main([string()]) -> ok.
main(["https://" ++ _ = Url | Files]) when length(Files) =< 1 ->
    {ok, _} = application:ensure_all_started(ssl),
    {ok, _} = application:ensure_all_started(inets),
    Tls = [
        {verify, verify_peer},
        {cacerts, authorities(Files)},
        {customize_hostname_check, [{match_fun, public_key:pkix_verify_hostname_match_fun(https)}]},
        {log_level, none}
    ],
    case httpc:request(get, {Url, []}, [{ssl, Tls}, {timeout, 30000}], [{body_format, binary}]) of
        {ok, {{_, 200, _}, _, Body}} ->
            ok = io:setopts([{encoding, latin1}]),
            ok = file:write(standard_io, Body);
        {ok, {{_, Status, Phrase}, _, _}} ->
            fail("the server answered ~w ~s", [Status, Phrase]);
        {error, Reason} ->
            fail("~ts", [explained(Reason)])
    end;
main(_) ->
    io:format(standard_error, "usage: fetch https://HOST/PATH [AUTHORITIES.pem]~n", []),
    halt(2).

authorities([]) ->
    public_key:cacerts_load() =:= ok orelse fail("this system has no certificate authorities; name a file of them", []),
    public_key:cacerts_get();
authorities([File]) ->
    public_key:cacerts_load(File) =:= ok orelse fail("found no certificate in ~ts", [File]),
    public_key:cacerts_get().

explained({failed_connect, Details}) -> explained(element(3, lists:last(Details)));
explained({tls_alert, {_, Description}}) -> string:trim(Description);
explained(Reason) -> io_lib:format("~0tp", [Reason]).

-spec fail(string(), list()) -> no_return().
fail(Format, Arguments) ->
    io:format(standard_error, "fetch: " ++ Format ++ "~n", Arguments),
    halt(1).
