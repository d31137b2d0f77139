%% Stands in for erl_epmd on both of the soak's nodes, so that they need no daemon.
-module(soak_mapper).
-export([start_link/0, register_node/3, port_please/2, own_port/0, set_peer_port/1]).

start_link() -> ignore.

register_node(_Name, Port, _Family) ->
    persistent_term:put({?MODULE, own}, Port),
    {ok, -1}.

port_please(_Name, _Address) -> {port, persistent_term:get({?MODULE, peer}), 6}.

own_port() -> persistent_term:get({?MODULE, own}).

set_peer_port(Port) -> persistent_term:put({?MODULE, peer}, Port).
