%% Most suites ask for a hook of this name, which belongs to OTP's own test runner. Here it has nothing to do.
-module(ts_install_cth).
-export([init/2]).

-spec init(term(), term()) -> {ok, no_state}.
init(_Id, _Options) ->
    {ok, no_state}.
