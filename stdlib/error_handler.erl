%% stdlib/error_handler.erl: what happens on a call that the VM cannot resolve by itself: the function is missing, or
%% its module is not packed, has an on_load function, or belongs to a service that has yet to start.
%%
%% Runs in the calling process. Every path ends in a tail call, so that no frame of this module stays on the stack.
-module(error_handler).

-export([undefined_function/3, undefined_lambda/3, raise_undef_exception/3]).

-spec undefined_function(module(), atom(), list()) -> term().
undefined_function(Module, Function, Arguments) ->
    case clause_services:pending_for_module(Module) of
        none -> load_and_call(Module, Function, Arguments);
        Service -> call_service(Service, Module, Function, Arguments)
    end.

call_service(Service, Module, Function, Arguments) ->
    case clause_resolver:default_setting(Module, Function, Arguments) of
        {ok, Default} -> Default;
        unknown -> clause_services:call_when_ready(Service, Module, Function, Arguments)
    end.

load_and_call(Module, Function, Arguments) ->
    _ = code:ensure_loaded(Module),
    case erlang:function_exported(Module, Function, length(Arguments)) of
        true ->
            apply(Module, Function, Arguments);
        false ->
            case erlang:function_exported(Module, '$handle_undefined_function', 2) of
                true -> Module:'$handle_undefined_function'(Function, Arguments);
                false -> call_stand_in(Module, Function, Arguments)
            end
    end.

call_stand_in(Module, Function, Arguments) ->
    case Module =:= net_kernel andalso not erlang:module_loaded(net_kernel) andalso
         lists:member({Function, length(Arguments)}, clause_no_network:module_info(exports)) of
        true -> apply(clause_no_network, Function, Arguments);
        false -> raise_undef_exception(Module, Function, Arguments)
    end.

-spec undefined_lambda(module(), function(), list()) -> term().
undefined_lambda(Module, Fun, Arguments) ->
    case code:ensure_loaded(Module) of
        {module, _} -> apply(Fun, Arguments);
        {error, _} -> crash({Fun, Arguments, []})
    end.

-spec raise_undef_exception(module(), atom(), list()) -> no_return().
raise_undef_exception(Module, Function, Arguments) ->
    crash({Module, Function, Arguments, []}).

-spec crash(tuple()) -> no_return().
crash(Call) ->
    try
        error(undef)
    catch
        error:undef:Stacktrace -> erlang:raise(error, undef, [Call | tl(Stacktrace)])
    end.
