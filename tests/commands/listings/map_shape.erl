%% Keys are expected where they were found before, and an update shares the tuple of keys.
-module(map_shape).
-export([inputs/0, f/1]).

inputs() -> [[#{count => 1, name => a}]].

f(#{count := Count} = Map) -> Map#{count := Count + 1}.

%| b0(v0):
%|   Unless HasHeader/3 v0 -> exit(v0)
%|   v1 = Load[1] v0
%|   Unless HasWord[1] count v1 -> exit(v0)
%|   v2 = Load[2] v0
%|   Unless Is small v2 -> exit(v0, v2)
%|   v3 = Add v2, 1 -> exit(v0, v2)
%|   Reserve 4
%|   v4 = Rebuild v0: header/3, _, v3, _
%|   Return v4
