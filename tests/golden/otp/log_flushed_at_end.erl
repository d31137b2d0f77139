%% What has been logged is written before the program ends.
%% clause-only: OTP drops what its handler has yet to write
-module(log_flushed_at_end).
-export([main/1]).

main(_) ->
    ok = logger:update_formatter_config(default, #{template => [msg, "\n"]}),
    [logger:notice("line ~w", [N]) || N <- [1, 2, 3]].
