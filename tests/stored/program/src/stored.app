{application, stored, [{vsn, "1"}, {applications, [kernel, stdlib]}]}.
