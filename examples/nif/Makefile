OTP := $(shell erl -noshell -eval 'io:put_chars(code:root_dir()), halt().')
# It is dll for Windows.
NIF_SUFFIX ?= so

all: priv/checksum.$(NIF_SUFFIX) ebin/checksum.beam

priv/checksum.$(NIF_SUFFIX): c_src/checksum.c
	mkdir -p priv
	$(CC) -O2 -shared -fPIC -I '$(OTP)/usr/include' -o $@ $<

ebin/checksum.beam: src/checksum.erl src/checksum.app
	mkdir -p ebin
	cp src/checksum.app ebin
	erlc -o ebin $<
