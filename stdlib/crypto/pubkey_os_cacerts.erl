%% stdlib/crypto/pubkey_os_cacerts.erl: where public_key finds the certificate authorities that the system trusts.
%%
%% Like the rest of the platform, it stands in for OTP's module, which fails with no explanation where there are none.
-module(pubkey_os_cacerts).

-export([get/0, load/0, load/1, clear/0, format_error/2]).
%% A builtin.
-export([system_certificates/0]).

%% Debian and Arch; Fedora; SUSE; RHEL; Alpine and macOS.
-define(BUNDLES, ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem"]).

%% As public_key's record `cert`.
-type certificate() :: {cert, Der :: binary(), Decoded :: tuple()}.

-spec get() -> [certificate(), ...].
get() ->
    case persistent_term:get(?MODULE, []) of
        [] ->
            _ = application:load(public_key),
            case application:get_env(public_key, cacerts_path) of
                {ok, Path} -> loaded_or_fail(load([Path]), [Path], enoent);
                undefined -> loaded_or_fail(load(), ?BUNDLES, no_cacerts_found)
            end,
            persistent_term:get(?MODULE);
        Certificates ->
            Certificates
    end.

loaded_or_fail(Result, Paths, Reason) ->
    case Result of
        ok -> ok;
        {error, _} -> error({failed_load_cacerts, Reason}, none, [{error_info, #{module => ?MODULE, cause => Paths}}])
    end.

-spec load() -> ok | {error, no_cacerts_found}.
load() ->
    Stored = [{'Certificate', Der, not_encrypted} || Der <- ?MODULE:system_certificates()],
    case {lists:flatmap(fun decoded/1, Stored), os:type()} of
        {[], {unix, _}} -> found(load(?BUNDLES));
        {[], _} -> {error, no_cacerts_found};
        {Certificates, _} -> persistent_term:put(?MODULE, Certificates)
    end.

found(ok) -> ok;
found({error, _}) -> {error, no_cacerts_found}.

%% Takes the first that holds any certificate. A folder stands for its .pem files.
-spec load([file:filename_all()]) -> ok | {error, enoent}.
load([Path | Paths]) ->
    case lists:reverse(lists:flatmap(fun read/1, files_at(Path))) of
        [] -> load(Paths);
        Certificates -> persistent_term:put(?MODULE, Certificates)
    end;
load([]) ->
    {error, enoent}.

-spec clear() -> boolean().
clear() -> persistent_term:erase(?MODULE).

-spec format_error(term(), erlang:stacktrace()) -> #{general := unicode:chardata()}.
format_error(_Reason, [{_, _, _, Location} | _]) ->
    #{cause := Paths} = proplists:get_value(error_info, Location),
    Places =
        case os:type() of
            {win32, _} when Paths =:= ?BUNDLES -> "the store of root certificates";
            _ -> lists:join(", ", [io_lib:format("~ts", [Path]) || Path <- Paths])
        end,
    #{general => ["no certificate authorities were found in ", Places,
                  "; install the system's, or name a PEM file in public_key's parameter cacerts_path"]}.

files_at(Path) ->
    case file:list_dir(Path) of
        {ok, Names} -> [filename:join(Path, Name) || Name <- lists:sort(Names), filename:extension(Name) =:= ".pem"];
        {error, _} -> [Path]
    end.

read(File) ->
    try
        {ok, Text} = file:read_file(File),
        public_key:pem_decode(Text)
    of
        Entries -> lists:flatmap(fun decoded/1, Entries)
    catch
        error:_ -> []
    end.

%% One certificate that public_key cannot read does not cost the others.
decoded({'Certificate', Der, not_encrypted}) ->
    try [{cert, Der, public_key:pkix_decode_cert(Der, otp)}] catch _:_ -> [] end;
decoded(_) ->
    [].

%% Those that Windows keeps in its store. Other systems have files instead.
-spec system_certificates() -> [binary()].
system_certificates() -> erlang:nif_error(undefined).
