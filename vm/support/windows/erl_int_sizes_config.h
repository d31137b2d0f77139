// vm/support/windows/erl_int_sizes_config.h: takes the place of OTP's header of this name, which is for Linux.
#pragma once

#define SIZEOF_CHAR 1
#define SIZEOF_SHORT 2
#define SIZEOF_INT 4
#define SIZEOF_LONG 4
#define SIZEOF_LONG_LONG 8
#define SIZEOF_VOID_P 8
