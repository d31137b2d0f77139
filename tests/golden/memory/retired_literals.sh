# AddressSanitizer otherwise holds on to 256 MB of freed memory, which the program would take for a leak.
ASAN_OPTIONS=quarantine_size_mb=8:${ASAN_OPTIONS:-} $PROGRAM
