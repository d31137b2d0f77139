%% stdlib/system/clause_system.erl: the builtins that tell of the program and the VM, and end it.
-module(clause_system).

-export([main_module/0, program_path/0, arguments/0, property/1, root/0, builtins/0, taints/0]).
-export([halt/2, halt_with_message/1, abort/0, limit_halt/1]).
-export([table_count/0, port_traffic/0, dirty_figures/1, online/1, swap_online/2, offset_state/0, finalize_offset/0]).
-export([scheduler_id/0, figure/1, schedulers/0, swap_setting/2, setting/1, system_logger/0, swap_system_logger/1]).

-spec main_module() -> module().
main_module() -> erlang:nif_error(undefined).

-spec program_path() -> binary().
program_path() -> erlang:nif_error(undefined).

-spec arguments() -> [binary()].
arguments() -> erlang:nif_error(undefined).

%% What the program's file says under that name, or [].
-spec property(atom()) -> string().
property(_Name) -> erlang:nif_error(undefined).

%% The virtual folder under which the packed files are seen.
-spec root() -> string().
root() -> erlang:nif_error(undefined).

-spec builtins() -> [mfa()].
builtins() -> erlang:nif_error(undefined).

%% The modules that have ever loaded a NIF library.
-spec taints() -> [module()].
taints() -> erlang:nif_error(undefined).

-spec halt(0..255, Flush :: boolean()) -> no_return().
halt(_Status, _Flush) -> erlang:nif_error(undefined).

%% Writes to standard error, after all other output, and ends with status 1.
-spec halt_with_message(binary()) -> no_return().
halt_with_message(_Message) -> erlang:nif_error(undefined).

-spec abort() -> no_return().
abort() -> erlang:nif_error(undefined).

%% Ends the VM with status 255 if it is still there after that long.
-spec limit_halt(non_neg_integer()) -> ok.
limit_halt(_Milliseconds) -> erlang:nif_error(undefined).

%% Gives `undefined` if there is no figure of that name.
-spec figure(atom()) -> term().
figure(_Name) -> erlang:nif_error(undefined).

-spec scheduler_id() -> pos_integer().
scheduler_id() -> erlang:nif_error(undefined).

-spec table_count() -> non_neg_integer().
table_count() -> erlang:nif_error(undefined).

%% The bytes that all ports have moved, open or closed.
-spec port_traffic() -> {Input :: non_neg_integer(), Output :: non_neg_integer()}.
port_traffic() -> erlang:nif_error(undefined).

-spec schedulers() ->
    [{Reductions :: integer(), Switches :: integer(), Queued :: integer(), Active :: boolean(), Idle :: integer()}].
schedulers() -> erlang:nif_error(undefined).

-spec dirty_figures(cpu | io) -> {Queued :: integer(), [{Active :: boolean(), Busy :: integer()}]}.
dirty_figures(_Kind) -> erlang:nif_error(undefined).

-spec online(normal | dirty_cpu) -> pos_integer().
online(_Kind) -> erlang:nif_error(undefined).

-spec swap_online(normal | dirty_cpu, pos_integer()) -> Old :: pos_integer() | error.
swap_online(_Kind, _Count) -> erlang:nif_error(undefined).

%% Integers that the whole VM shares. Gives the old value.
-spec swap_setting(atom(), integer()) -> integer().
swap_setting(_Name, _Value) -> erlang:nif_error(undefined).

-spec setting(atom()) -> integer().
setting(_Name) -> erlang:nif_error(undefined).

%% Who gets the VM's own reports.
-spec system_logger() -> pid() | logger | undefined.
system_logger() -> erlang:nif_error(undefined).

-spec swap_system_logger(pid() | logger | undefined) -> pid() | logger | undefined.
swap_system_logger(_Holder) -> erlang:nif_error(undefined).

-spec offset_state() -> preliminary | final | volatile.
offset_state() -> erlang:nif_error(undefined).

%% Gives the state that the time offset had.
-spec finalize_offset() -> preliminary | final | volatile.
finalize_offset() -> erlang:nif_error(undefined).
