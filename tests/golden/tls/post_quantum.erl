%% With libcrypto 3.5 or later there are ML-KEM, ML-DSA and SLH-DSA. With an older one, each is refused as unsupported.
%% otp: 28
-module(post_quantum).
-export([main/1]).

main(_) ->
    [{_, Version, _}] = crypto:info_lib(),
    Listed = crypto:supports(kems) ++ crypto:supports(public_keys),
    Checks = [{mlkem512, fun encapsulates/1}, {mlkem768, fun encapsulates/1}, {mlkem1024, fun encapsulates/1},
              {mldsa44, fun signs/1}, {mldsa87, fun signs/1}, {slh_dsa_sha2_128f, fun signs/1}],
    Wanted = case Version >= 16#30500000 of true -> {true, true}; false -> {false, notsup} end,
    [io:format("~w: ~w~n", [Type, {lists:member(Type, Listed), attempt(Check, Type)} =:= Wanted])
     || {Type, Check} <- Checks].

attempt(Check, Type) ->
    try Check(Type) catch error:{notsup, _, _} -> notsup end.

%% The private key serves more than once, and a damaged capsule gives another secret.
encapsulates(Type) ->
    {Public, Private} = crypto:generate_key(Type, []),
    {Secret, <<First, Rest/binary>> = Capsule} = crypto:encapsulate_key(Type, Public),
    Opened = [crypto:decapsulate_key(Type, Private, Bytes)
              || Bytes <- [Capsule, Capsule, <<(First bxor 1), Rest/binary>>]],
    [Other =:= Secret || Other <- Opened] =:= [true, true, false] andalso
        crypto:generate_key(Type, [], Private) =:= {Public, Private}.

signs(Type) ->
    {Public, Private} = crypto:generate_key(Type, []),
    Signature = crypto:sign(Type, none, "text", Private),
    [crypto:verify(Type, none, Text, Signature, Public) || Text <- ["text", "other"]] =:= [true, false].
