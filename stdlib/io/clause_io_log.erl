%% stdlib/io/clause_io_log.erl: the option `log` of io:setopts/2, by which a standard device logs its requests.
%%
%% Runs in the device's server. The events are at level `info`, in a domain that the default handler leaves out.
-module(clause_io_log).

-export([request/3, format/1]).
-export_type([level/0]).

-type level() :: none | input | output | all.
-type request() :: {io_request, pid(), term(), term()}.

-spec request(request(), level(), atom()) -> ok.
request({io_request, _, _, Request} = Message, Level, Name) ->
    case kind(Request) of
        Kind when Level =:= Kind; Level =:= all ->
            logger:info(#{request => Message, server => self(), server_name => Name},
                        #{domain => [otp, kernel, io, Kind], report_cb => fun ?MODULE:format/1});
        _ ->
            ok
    end.

kind(Request) when tuple_size(Request) > 1 ->
    case element(1, Request) of
        Name when Name =:= put_chars; Name =:= requests -> output;
        Name when Name =:= get_chars; Name =:= get_line; Name =:= get_until; Name =:= get_password -> input;
        _ -> ctrl
    end;
kind(_) ->
    ctrl.

-spec format(#{request := request(), server_name := atom(), atom() => term()}) -> {io:format(), list()}.
format(#{request := {io_request, From, _, Request}, server_name := Name}) ->
    {"~w got a request from ~w: ~tp", [Name, From, Request]}.
