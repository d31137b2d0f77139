%% A call by name that has had several targets looks in the cache of exports.
-module(varying_callback).
-export([inputs/0, f/1]).

inputs() -> [[lists], [sets]].

f(Module) -> Module:module_info(module).

%| b0(v0):
%|   v1 = FindExport v0, module_info -> b1()
%|   TailCall through module, v1
%| b1(): cold
%|   Reserve 2
%|   v2 = Build module, []
%|   TailBuiltin erlang:apply/3 v0, module_info, v2
