// vm/lifetime/kernel_services.cpp: kernel's services, and what calls for each. stdlib/kernel/clause_services.erl starts
// them.
//
// Threads: none but the first, before main().
#include "vm/code/services.h"

namespace clause {
namespace {

const ServiceTable table{
    {.service = "kernel",
     .names = {"application_controller", "kernel_sup", "kernel_safe_sup", "logger", "logger_handler_watcher",
               "logger_proxy", "logger_std_h_default", "logger_sup"},
     .modules = {"application", "application_controller", "logger", "logger_config", "logger_server"}},
    {.service = "global", .names = {"global_name_server"}, .modules = {"global"}},
    {.service = "global_group", .names = {"global_group"}},
    {.service = "rex", .names = {"rex"}},
    {.service = "erl_signal_server", .names = {"erl_signal_server"}},
    {.service = "code_server", .names = {"code_server"}},
    {.service = "standard_error", .names = {"standard_error", "standard_error_sup"}},
    {.service = "file_server_2", .names = {"file_server_2"}},
    {.service = "kernel_refc", .names = {"kernel_refc"}},
    {.service = "inet_db", .names = {"inet_db"}, .modules = {"inet_db"}},
    {.service = "socket_registry", .names = {"socket_registry"}},
};

}  // namespace
}  // namespace clause
