"""NIF libraries: what the VM exports, why a load fails, what a fault prints, and a packed library."""

import re
import shutil
import signal
import subprocess
from pathlib import Path

from limits_test import skip_if_sanitized
from packing import CLAUSE, VM, PackingCase

SOURCES = Path(__file__).resolve().parent / "nif"
EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "nif"
OTP_ROOT = subprocess.check_output(["erl", "-noshell", "-eval", "io:put_chars(code:root_dir()), halt()."], text=True)
INCLUDE = f"{OTP_ROOT}/usr/include"


class NifCase(PackingCase):
    def build(self, source: Path, *flags: str, compiler: str = "cc") -> None:
        self.output(compiler, "-shared", "-fPIC", "-I", INCLUDE, "-o", f"{source.stem}.so", str(source), *flags)


class InterfaceTest(NifCase):
    def test_the_vm_exports_the_headers_functions(self) -> None:
        self.write("header.c", "#include <erl_nif.h>\n")
        declared = set(re.findall(r"extern [^;(]*\b(enif_\w+) *\(", self.output("cc", "-E", "-I", INCLUDE, "header.c")))
        self.assertGreaterEqual(len(declared), 169)  # as many as OTP 25 has
        self.assertEqual(declared - self.exported(), set())

    @skip_if_sanitized
    def test_the_vm_exports_no_other_function(self) -> None:
        self.assertEqual({name for name in self.exported() if not name.startswith("enif_")}, set())

    def exported(self) -> set[str]:
        return set(re.findall(r" [TWi] (\S+)", self.output("nm", "--dynamic", "--defined-only", VM)))

    def test_a_library_may_count_on_zlib_being_loaded(self) -> None:
        self.build(SOURCES / "unlinked.c")
        self.module("unlinked", 'ok = erlang:load_nif("./unlinked", 0), io:write(checksum() =:= erlang:adler32("a"))',
                    "checksum() -> erlang:nif_error(none).")
        self.assertEqual(self.output(VM, "unlinked.erl"), "true")

    @skip_if_sanitized
    def test_a_library_in_cpp_has_its_own_exceptions_and_operator_new(self) -> None:
        self.build(SOURCES / "throwing.cc", compiler="c++")
        self.module("throwing", 'ok = erlang:load_nif("./throwing", 0), '
                    'io:format("~p", [[attempt(3), dirty_attempt(4), attempt(1 bsl 60)]])',
                    "attempt(_) -> erlang:nif_error(none).\ndirty_attempt(_) -> erlang:nif_error(none).")
        self.assertEqual(self.output(VM, "throwing.erl"), '["thrown with 3","thrown with 4","std::bad_alloc"]')


class TroublesTest(NifCase):
    def setUp(self) -> None:
        super().setUp()
        self.pack(str(SOURCES / "troubles.erl"))

    def test_a_failed_load_names_its_cause(self) -> None:
        def failure() -> str:
            return self.output(VM, "out.cbc", "nothing")

        self.assertRegex(failure(), r"^load_failed: .*troubles.so: .*No such file")
        self.build(SOURCES / "troubles.c", "-DMISSING_SYMBOL")
        self.assertRegex(failure(), r"^load_failed: .*undefined symbol: enif_from_the_future")
        self.build(SOURCES / "troubles.c", "-DNEWER")
        self.assertRegex(failure(), r"^bad_lib: .*version 2.99 .* has 2.18")
        with open(self.folder / "troubles.so", "r+b") as library:
            library.seek(18)  # the machine
            library.write(b"\x28\x00")
        self.assertRegex(failure(), r"^load_failed: .*built for 32-bit Arm")
        self.write("troubles.c", "int other;\n")
        self.build(self.folder / "troubles.c")
        self.assertRegex(failure(), r"^bad_lib: .*has no nif_init")

    @skip_if_sanitized
    def test_a_crash_names_the_nif_and_its_caller(self) -> None:
        self.build(SOURCES / "troubles.c")
        for name, fault in [("fault", signal.SIGSEGV), ("dirty_fault", signal.SIGSEGV), ("overflow", signal.SIGSEGV),
                            ("give_up", signal.SIGABRT)]:
            for tier in ["--no-jit", "--jit-all"]:
                with self.subTest(name=name, tier=tier):
                    done = self.execute("sh", "-c", 'ulimit -c 0; exec "$@"', "-", VM, tier, "out.cbc", f"crash:{name}")
                    self.assertEqual((done.returncode, done.stdout), (-fault, "before\n"))
                    self.assertRegex(done.stderr, rf"in the NIF troubles:{name}/0, called by troubles:caller/1\n\Z")

    @skip_if_sanitized
    def test_a_librarys_memory_counts_towards_the_limit(self) -> None:
        self.build(SOURCES / "troubles.c")
        self.assertEqual(self.output(VM, "--max-memory", "100M", "out.cbc", "memory").split(),
                         ["killed", "killed", "survived", "refused"])

    def test_a_dirty_nif_holds_up_neither_a_purge_nor_the_end(self) -> None:
        self.build(SOURCES / "troubles.c")
        self.assertEqual(self.output(VM, "out.cbc", "stuck"), "killed in purge: true\n")

    def test_a_librarys_child_is_left_for_it_to_wait_for(self) -> None:
        self.build(SOURCES / "troubles.c")
        self.assertEqual(self.output(VM, "out.cbc", "child"), '"ours\\n" 7\n')


class PackedLibraryTest(NifCase):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(EXAMPLE, self.folder / "checksum")
        self.output("make", "-C", "checksum")

    def test_the_example_is_one_executable(self) -> None:
        done = self.execute(CLAUSE, "pack", "--standalone", "-o", "program", "checksum")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("libc.so.6", done.stderr)
        shutil.rmtree(self.folder / "checksum")
        self.assertEqual(self.output("./program", "abcde"), "c8f0 abcde\n")

    def test_it_runs_from_a_read_only_folder_with_no_temporary_one(self) -> None:
        if self.execute("unshare", "--mount", "true").returncode != 0:
            self.skipTest("needs the right to mount")
        self.output(CLAUSE, "pack", "--standalone", "-o", "program", "checksum")
        script = ("mount --bind . /mnt && mount -o remount,bind,ro /mnt && mount -t tmpfs -o ro none /tmp && "
                  "cd /mnt && exec env -i ./program abcdef")
        self.assertEqual(self.output("unshare", "--mount", "sh", "-c", script), "2057 abcdef\n")

    def test_a_library_finds_those_packed_beside_it(self) -> None:
        self.write("part.c", "int part(void) { return 1; }\n")
        self.output("cc", "-shared", "-fPIC", "-Wl,-soname,libpart.so", "-o", "checksum/priv/libpart.so", "part.c")
        self.build(EXAMPLE / "c_src" / "checksum.c", "-Wl,--no-as-needed,-rpath,$ORIGIN", "-Lchecksum/priv", "-lpart",
                   "-lz")
        (self.folder / "checksum.so").rename(self.folder / "checksum/priv/checksum.so")
        self.assertRegex(self.pack("checksum"), r"checksum.so needs .*: libz.so.1, libc.so.6\n")
        shutil.rmtree(self.folder / "checksum")
        self.assertEqual(self.output(VM, "out.cbc", "abcde"), "c8f0 abcde\n")

    def test_a_script_and_erl_load_it_from_the_disk(self) -> None:
        self.write("script", '#!/usr/bin/env clause-vm\n%%! -pa checksum/ebin\nmain(Args) -> checksum:main(Args).\n')
        self.assertEqual(self.output(VM, "script", "abcde"), "c8f0 abcde\n")
        self.assertEqual(self.output(CLAUSE, "exec", "erl", "-noshell", "-pa", "checksum/ebin", "-run", "checksum",
                                     "main", "abcde", "-s", "init", "stop"), "c8f0 abcde\n")
