%% Which wrong arguments crypto, zlib, zstd and others refuse, in which order, and with which reason.
%% otp: 29
-module(argument_checks).
-export([main/1]).

main(_) ->
    {Key, Iv} = {<<1:128>>, <<2:96>>},
    Record = records:create(shapes, point, [{x, 1}], #{is_exported => true}),
    {ok, Context} = zstd:context(compress),
    Calls = [
        {"hash state", crypto, hash_update, [make_ref(), "text"]},
        {"hash length", crypto, hash_xof, [shake128, "text", long]},
        {"mac state", crypto, mac_final, [crypto:hash_init(sha)]},
        {"mac data", crypto, mac, [hmac, sha, Key, text]},
        {"mac key", crypto, mac, [hmac, sha, key, "text"]},
        {"cipher state", crypto, crypto_final, [[]]},
        {"cipher key", crypto, crypto_init, [aes_128_ecb, key, true]},
        {"empty tag", crypto, crypto_one_time_aead, [aes_128_gcm, Key, Iv, "text", "", <<>>, false]},
        {"tag length", crypto, crypto_one_time_aead, [aes_128_gcm, Key, Iv, "text", "", long, true]},
        {"direction", crypto, crypto_one_time_aead, [aes_128_gcm, Key, Iv, "text", "", 16, up]},
        {"key of a state", crypto, crypto_one_time_aead_init, [aes_128_gcm, key, 16, true]},
        {"power", crypto, mod_pow, [2, a, 5]},
        {"level before method", zlib, deflateInit, [zlib:open(), 10, stored, 15, 8, default]},
        {"window before ending", zlib, inflateInit, [zlib:open(), 7, never]},
        {"key before value", zstd, set_parameter, [Context, colour, red]},
        {"value of no kind", zstd, set_parameter, [Context, windowLog, []]},
        {"no context", zstd, get_parameter, [{left, right}, windowLog]},
        {"two heirs", ets, setopts, [ets:new(table, []), [{heir, none}, {heir, none}]]},
        {"cookie of no node", erlang, set_cookie, [nonode@nohost, secret]},
        {"update of any record", records, update, [Record, other, '_', #{x => 2}]},
        {"update of another record", records, update, [Record, shapes, line, #{x => 2}]}
    ],
    [io:format("~s: ~0p~n", [Label, outcome(Module, Name, Arguments)]) || {Label, Module, Name, Arguments} <- Calls].

outcome(Module, Name, Arguments) ->
    try
        apply(Module, Name, Arguments)
    catch
        error:{Kind, _Place, Text} when is_list(Text) -> {described, Kind};
        error:Reason -> {raised, Reason}
    end.
