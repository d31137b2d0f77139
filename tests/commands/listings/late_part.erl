%% A part of a binary is made only once the rest of its pattern has matched.
-module(late_part).
-export([inputs/0, f/2]).

inputs() -> [[<<"key=value">>, 3], [<<"key:value">>, 3]].

f(Text, Size) when is_binary(Text) ->
    case Text of
        <<Key:Size/binary, $=, _/bitstring>> -> Key;
        _ -> none
    end.

%| b0(v0, v1):
%|   Unless Is bitstring v0 -> exit(v0, v1)
%|   v2 = Size v0
%|   If AnyBits v2 -> exit(v0, v1)
%|   Unless HasHeader v0 -> b1()
%|   v3 = Load[2] v0
%|   If AnyBits v3 -> exit(v0, v1)
%|   Goto -> b3(v0, v3)
%| b1():
%|   Unless HasHeader v0 -> b2()
%|   v4 = Load[2] v0
%|   If AnyBits v4 -> exit(v0, v1)
%|   Reserve 5
%|   v5 = Rebuild v0: header/4, _, v4, _, _
%|   Goto -> b3(v5, v4)
%| b2():
%|   v6 = Load[1] v0
%|   Reserve 5
%|   v7 = Build header/4, v6, 0, 0, v0
%|   AimContext v7
%|   Goto -> b3(v7, 0)
%| b3(v8, v9):
%|   Unless Is small v1 -> b4()
%|   Unless Below v1, #1125899906842624 -> b4()
%|   v10 = Multiply v1, 8
%|   v11 = Add v9, v10
%|   v12 = Load[1] v8
%|   If Less v12, v11 -> b4()
%|   Store[2] v8, v11
%|   v13 = Add v11, 8
%|   v14 = Load[1] v8
%|   If Less v14, v13 -> b4()
%|   v15 = ReadBits 8 aligned v8, v11
%|   Unless SameWord v15, 61 -> b4()
%|   Store[2] v8, v13
%|   v16 = Helper part_of v8, v9, v11
%|   Return v16
%| b4():
%|   Return none
