%% Arithmetic that has seen only small integers has no slow path, and a known range needs no overflow check.
-module(small_integers).
-export([inputs/0, f/2]).

inputs() -> [[1, 2]].

f(Left, Right) -> (Left band 255) * 4 + Right.

%| b0(v0, v1):
%|   Unless Is small v0 -> exit(v0, v1)
%|   v2 = And v0, 255
%|   v3 = Multiply v2, 4
%|   Unless Is small v1 -> exit(v3, v1)
%|   v4 = Add v3, v1 -> exit(v3, v1)
%|   Return v4
