%% stdlib/distribution/clause_epmd.hrl: the first bytes of the port mapper's requests and answers.
-define(KILL, 107).
-define(NAMES, 110).
-define(STOP, 115).
-define(REGISTERED, 118).
-define(PORT_FOUND, 119).
-define(REGISTER, 120).
-define(PORT_PLEASE, 122).

-define(LOOPBACK, {127, 0, 0, 1}).
