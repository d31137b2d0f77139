"""`clause pack --target`, in an installation whose other VMs are only headers. on_target.py has the real ones."""

import shutil
import struct
from pathlib import Path

import mach_o
from packing import CLAUSE, VM, PackingCase


def windows_file(characteristics: int) -> bytes:
    header = struct.pack("<4sHH12xHH", b"PE", 0x8664, 0, 240, characteristics)
    return struct.pack("<60sI", b"MZ", 64) + header + bytes(240)


def macos_file(file_type: int) -> bytes:
    """A page of code, and a last segment that holds some strings and a signature."""
    def segment(name: bytes, offset: int, size: int) -> bytes:
        return struct.pack("<II16s4Q16x", mach_o.SEGMENT, 72, name, offset, size, offset, size)

    commands = [segment(b"__TEXT", 0, 16384), segment(b"__LINKEDIT", 16384, 128),
                struct.pack("<6I", mach_o.SYMBOLS, 24, 16384, 0, 16384, 64),
                struct.pack("<4I", mach_o.SIGNATURE, 16, 16384 + 64, 64)]
    header = struct.pack("<8I", 0xfeedfacf, 0x100000c, 0, file_type, len(commands), sum(map(len, commands)), 0, 0)
    return b"".join([header, *commands]).ljust(16384 + 128, b"\0")


WINDOWS_PROGRAM, WINDOWS_LIBRARY = windows_file(0x2), windows_file(0x2002)
MACOS_PROGRAM, MACOS_LIBRARY = macos_file(2), macos_file(6)


class TargetsTest(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.write_bytes("prefix/lib/clause/targets/windows-x86_64/bin/clause-vm.exe", WINDOWS_PROGRAM)
        self.write_bytes("prefix/lib/clause/targets/macos-aarch64/bin/clause-vm", MACOS_PROGRAM)
        (self.folder / "prefix/bin").mkdir()
        shutil.copy(CLAUSE, self.folder / "prefix/bin")
        self.module("tool", 'io:put_chars("ran")')
        self.write("tool/ebin/tool.app", "{application, tool, []}.")
        self.output("erlc", "-o", "tool/ebin", "tool.erl")

    def write_bytes(self, name: str, contents: bytes) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(contents)

    def pack_for(self, target: str, output: str, *options: str, status: int = 0) -> str:
        done = self.execute("prefix/bin/clause", "pack", "--standalone", "--target", target, "-o", output, *options,
                            "tool")
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual((self.folder / output).exists(), status == 0)
        return done.stderr

    def test_a_program_follows_the_vm_for_windows(self) -> None:
        self.assertEqual(self.pack_for("windows-x86_64", "out.exe"), "")
        self.assertTrue((self.folder / "out.exe").read_bytes().startswith(WINDOWS_PROGRAM))
        self.assertEqual(self.output(VM, "out.exe"), "ran")
        self.assertIn("only under a name that ends in .exe", self.pack_for("windows-x86_64", "out"))

    def test_the_signature_for_macos_covers_the_program(self) -> None:
        self.assertEqual(self.pack_for("macos-aarch64", "out"), "")
        mach_o.assert_signed(self, (self.folder / "out").read_bytes(), "out")
        self.assertEqual(self.output(VM, "out"), "ran")

    def test_a_target_must_be_known_and_built(self) -> None:
        self.assertIn("not one of linux-x86_64, linux-aarch64, windows-x86_64, macos-aarch64",
                      self.pack_for("plan9", "out", status=1))
        self.assertIn("run `tools/cross linux-aarch64`", self.pack_for("linux-aarch64", "out", status=1))
        done = self.execute(CLAUSE, "pack", "--target", "windows-x86_64", "-o", "out", "tool")
        self.assertEqual(done.returncode, 2)
        self.assertIn("requires --standalone", done.stderr)

    def test_a_damaged_vm_is_refused(self) -> None:
        for contents in (b"", b"#!/bin/sh\n", MACOS_PROGRAM[:100]):
            with self.subTest(contents[:4]):
                self.write_bytes("prefix/lib/clause/targets/macos-aarch64/bin/clause-vm", contents)
                self.assertEqual(len(self.pack_for("macos-aarch64", "out", status=1).splitlines()), 1)

    def test_a_nif_must_have_been_built_for_the_target(self) -> None:
        library = Path("tool/priv/native.so")
        self.write_bytes(str(library), MACOS_LIBRARY)
        complaint = self.pack_for("windows-x86_64", "refused.exe", status=1)
        self.assertIn("native.so was built for macOS on AArch64, and will not load on windows-x86_64", complaint)
        self.assertIn("tools/cross --compiler windows-x86_64", complaint)
        self.assertEqual(self.pack_for("windows-x86_64", "without.exe", "--exclude", str(library)), "")
        self.assertEqual(self.pack_for("macos-aarch64", "out"), "")

        self.write_bytes(str(library.with_suffix(".dll")), WINDOWS_LIBRARY)
        self.assertIn("warning", self.pack_for("windows-x86_64", "both.exe"))
