%% stdlib/kernel/clause_application.erl: reads .app files for OTP's application controller, which would otherwise spend
%% a third of a short program's time in erl_scan and erl_parse. A builtin sends the calls of
%% application_controller:load_application/1 here.
%%
%% Runs in the calling process. Whatever is unusual or wrong is left to the controller, so the errors are its own.
-module(clause_application).

-export([load/1, specification/1]).
-export([ask_controller/1, read_plainly/1]).

-spec load(term()) -> ok | {error, term()}.
load(Name) when is_atom(Name) ->
    case application_controller:get_loaded(Name) =:= false andalso specification(Name) of
        {application, _, _} = Specification ->
            case ?MODULE:ask_controller(Specification) of
                {error, {already_loaded, Specification}} -> {error, {already_loaded, Name}};
                Result -> Result
            end;
        _ ->
            ?MODULE:ask_controller(Name)
    end;
load(Specification) ->
    ?MODULE:ask_controller(Specification).

%% Gives the name back if the file is missing or not plain; the controller takes either.
-spec specification(atom()) -> {application, atom(), term()} | atom().
specification(Name) ->
    File = code:where_is_file(atom_to_list(Name) ++ ".app"),
    case is_list(File) andalso read(File) of
        {ok, {application, Name, _} = Specification} -> Specification;
        _ -> Name
    end.

read(File) ->
    case erl_prim_loader:read_file(File) of
        {ok, Text} -> ?MODULE:read_plainly(Text);
        error -> error
    end.

%%% Builtins

%% OTP's own application_controller:load_application/1.
-spec ask_controller(term()) -> ok | {error, term()}.
ask_controller(_Application) -> erlang:nif_error(undefined).

-spec read_plainly(binary()) -> {ok, term()} | error.
read_plainly(_Text) -> erlang:nif_error(undefined).
