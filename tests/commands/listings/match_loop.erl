%% A loop over a binary keeps its position in a register, and knows that it lies on a byte.
-module(match_loop).
-export([inputs/0, f/2]).

inputs() -> [[<<"bytes">>, 0]].

f(<<Byte, Rest/binary>>, Total) -> f(Rest, Total bxor Byte);
f(<<>>, Total) -> Total.

%| b0(v0, v1):
%|   Unless HasHeader v0 -> b1()
%|   v2 = Load[2] v0
%|   If AnyBits v2 -> exit(v0, v1)
%|   Goto -> b3(v0, v2)
%| b1():
%|   Unless Is bitstring v0 -> exit(v0, v1)
%|   Unless HasHeader v0 -> b2()
%|   v3 = Load[2] v0
%|   If AnyBits v3 -> exit(v0, v1)
%|   Reserve 5
%|   v4 = Rebuild v0: header/4, _, v3, _, _
%|   Goto -> b3(v4, v3)
%| b2():
%|   v5 = Load[1] v0
%|   Reserve 5
%|   v6 = Build header/4, v5, 0, 0, v0
%|   AimContext v6
%|   Goto -> b3(v6, 0)
%| b3(v7, v8):
%|   v9 = Add v8, 8
%|   v10 = Load[1] v7
%|   If Less v10, v9 -> b4()
%|   v11 = Load[1] v7
%|   If AnyBits v11 -> b4()
%|   v12 = ReadBits 8 aligned v7, v8
%|   Store[2] v7, v9
%|   Unless Is small v1 -> exit(v12, v1, v7)
%|   v13 = Xor v1, v12
%|   Goto -> b5(v7, v9, v13)
%| b4():
%|   v14 = Load[1] v7
%|   Unless SameWord v14, v8 -> exit(v1, v7)
%|   Return v1
%| b5(v15, v16, v17):
%|   If Exhausted -> b6()
%|   v18 = Add v16, 8
%|   v19 = Load[1] v15
%|   If Less v19, v18 -> b7()
%|   v20 = Load[1] v15
%|   If AnyBits v20 -> b7()
%|   v21 = ReadBits 8 aligned v15, v16
%|   Store[2] v15, v18
%|   v22 = Xor v17, v21
%|   Goto -> b5(v15, v18, v22)
%| b6(): cold
%|   TailCall self v15, v17
%| b7():
%|   v23 = Load[1] v15
%|   Unless SameWord v23, v16 -> exit(v17, v15)
%|   Return v17
