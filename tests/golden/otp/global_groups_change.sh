ERL_FLAGS='-sname groups@localhost -dist_listen false -start_epmd false -setcookie none' $PROGRAM
