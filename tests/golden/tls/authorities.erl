%% public_key loads certificate authorities from a file, passes over what is no certificate, and keeps what it has when
%% a file is absent.
-module(authorities).
-export([main/1]).

main(_) ->
    Pem = fun(Name) ->
        #{cert := Der} = public_key:pkix_test_root_cert(Name, [{key, {namedCurve, secp256r1}}, {digest, sha256}]),
        public_key:pem_encode([{'Certificate', Der, not_encrypted}])
    end,
    Damaged = public_key:pem_encode([{'Certificate', <<"damaged">>, not_encrypted}]),
    WithReturns = string:replace(Pem("Two"), "\n", "\r\n", all),
    ok = file:write_file("two.pem", ["# A comment\n", Pem("One"), Damaged, WithReturns]),
    [io:format("~s: ~w, leaving ~w~n", [File, public_key:cacerts_load(File), length(public_key:cacerts_get())])
     || File <- ["two.pem", "absent.pem"]],
    [{cert, Der, Decoded} | _] = public_key:cacerts_get(),
    io:format("decoded: ~w~n", [Decoded =:= public_key:pkix_decode_cert(Der, otp)]),
    io:format("cleared: ~w~n", [[public_key:cacerts_clear(), public_key:cacerts_clear()]]).
