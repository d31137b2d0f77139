{application, checksum, [{vsn, "1.0"}, {modules, [checksum]}, {applications, [kernel, stdlib]}]}.
