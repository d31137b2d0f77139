"""The suites and cases that are not run, on either runtime. Names are shell patterns."""

from fnmatch import fnmatchcase, translate

from sources import Suite

SUITES = {
    "need other hosts, or change the system": [
        "kernel/erl_boot_server", "kernel/heart", "kernel/inet_res", "ssh/ssh_compat", "ssh/ssh_to_openssh",
        "stdlib/slave", "stdlib/pool", "*/*_collect_labmachine_info"],
    "need linked-in drivers, SCTP or OpenSSL's engines": [
        "emulator/async_ports", "emulator/busy_port", "emulator/ddll", "emulator/driver", "emulator/erl_drv_thread",
        "emulator/send_term", "kernel/gen_sctp", "*/*engine"],
    "test ERTS's internals, or crash it on purpose": [
        "emulator/[az]", "emulator/alloc", "emulator/dirty_bif", "emulator/dump", "emulator/erts_debug",
        "emulator/evil", "emulator/jit", "emulator/lcnt", "emulator/lttng", "emulator/mtx"],
    "measure speed, or need a generator of random tests": [
        "*/*_bench", "*/*property_test", "*/*_eqc", "compiler/random_code", "emulator/estone", "kernel/logger_stress",
        "kernel/socket_ttest"],
}

CASES = {
    "feed a decoder random or corrupt input, which tests/fuzz does": [
        "*:*fuzz*", "emulator/binary:*bad_terms", "emulator/binary:robustness"],
    "need a linked-in driver": ["kernel/gen_tcp_misc:accept_system_limit"],
    "need erts_debug's dirty builtins, breakpoints or lock checker": [
        "emulator/bif:group_leader_prio_dirty", "emulator/code:*_dirty_exec_proc", "emulator/gc:gc_dirty_exec_proc",
        "emulator/nofrag:debug_breakpoint", "emulator/process:system_task_failed_enqueue",
        "emulator/scheduler:otp_16446", "emulator/signal:dirty_s*", "emulator/statistics:*scheduler_wall_time*",
        "*/zzz:lc_graph"],
    "send private requests to ERTS's purger or its collector of literals, or make system tasks by hand": [
        "emulator/code:call_purged_fun_code_*", "emulator/code:multi_proc_purge", "emulator/code:t_copy_literals*",
        "emulator/dirty_nif:code_purge", "emulator/dirty_nif:literal_area",
        "emulator/process:no_priority_inversion2", "emulator/process:otp_16642", "emulator/process:system_task_blast",
        "emulator/signal:copy_literal_area_signal_*", "emulator/signal:simultaneous_signals_*"],
    "ask ERTS's allocators for private figures": [
        "emulator/distribution:exit_dist_fragments", "emulator/timer_bif:registered_process",
        "emulator/timer_bif:same_time_yielding*"],
    "measure speed": ["*:*benchmark*", "emulator/binary:t_iolist_size_[sd]*",
                      "mnesia/mnesia:*_tpcb", "mnesia/mnesia:*_meter*", "mnesia/mnesia:cost"],
    "need gigabytes or minutes": [
        "emulator/binary:t_iolist_size_huge_*", "emulator/binary:t2b_system_limit",
        "emulator/binary:big_binary_to_term", "emulator/binary:b2t_used_big", "emulator/process:no_pid_wrap",
        "emulator/process:processes_large_tab", "kernel/ram_file:large_file_heavy"],
}


def is_left_out(suite: Suite) -> bool:
    return any(fnmatchcase(str(suite), pattern) for patterns in SUITES.values() for pattern in patterns)


def cases_left_out(suite: Suite) -> str:
    """A regular expression for the names of the suite's cases that are left out."""
    pairs = [pattern.split(":") for patterns in CASES.values() for pattern in patterns]
    return "|".join(f"^{translate(case)}" for suites, case in pairs if fnmatchcase(str(suite), suites))
