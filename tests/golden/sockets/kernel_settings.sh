echo '{host, {127,0,0,1}, ["shop.test", "www.shop.test"]}. {lookup, [file]}.' > inetrc
ERL_INETRC=$PWD/inetrc $PROGRAM
