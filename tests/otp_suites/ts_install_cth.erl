%% Most suites ask for a hook of this name, which belongs to OTP's own test runner. Here it only makes up the names of
%% further nodes, for the suites that want some.
-module(ts_install_cth).
-export([init/2, pre_init_per_suite/3]).

-spec init(term(), proplists:proplist()) -> {ok, non_neg_integer()}.
init(_Id, Options) ->
    {ok, proplists:get_value(nodenames, Options, 0)}.

-spec pre_init_per_suite(module(), term(), non_neg_integer()) -> {term(), non_neg_integer()}.
pre_init_per_suite(_Suite, Config, Count) when is_list(Config), Count > 0 ->
    Names = [list_to_atom(lists:concat([helper, Number, "@localhost"])) || Number <- lists:seq(1, Count)],
    {[{nodenames, Names} | Config], Count};
pre_init_per_suite(_Suite, Config, Count) ->
    {Config, Count}.
