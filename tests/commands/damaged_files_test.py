"""Files that are cut short, changed, of the wrong kind or too new are refused in words that name the cause."""

import gzip
import struct
import zlib

from packing import CLAUSE, VM, PackingCase

# A sound file of version 99, with no sections: signature, header and checksum.
NEWER_ARCHIVE = b"\x89CBC\r\n\x1a\n" + struct.pack("<IIQQ", 99, 0, 32, 0x2d0d04a860f8074f)
LOADER = """
    [begin
         {ok, Beam} = file:read_file(Name),
         {error, badfile} = code:load_binary(tool, Name, Beam)
     end || Name <- _Args]
"""


def replaced(contents: bytes, offset: int, piece: bytes) -> bytes:
    return contents[:offset] + piece + contents[offset + len(piece):]


class DamagedFilesTest(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.module("tool", "erlang:display({marker, 'a\\nb', erlang:system_info(otp_release), _Args, [1.5]})")
        self.output("erlc", "tool.erl")
        self.pack("--no-otp", "tool.beam")
        self.beam = (self.folder / "tool.beam").read_bytes()
        self.archive = (self.folder / "out.cbc").read_bytes()

    def refusal(self, *command: str) -> str:
        done = self.execute(*command)
        self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
        return done.stderr

    def with_literal(self, old: bytes, new: bytes) -> bytes:
        """The module with a change among its literals, which are compressed before OTP 28."""
        start = self.beam.index(b"LitT") + 4
        size, inflated_size = struct.unpack_from(">II", self.beam, start)
        table = self.beam[start + 8:start + 4 + size]
        table = zlib.decompress(table) if inflated_size else table
        self.assertIn(old, table)
        chunk = struct.pack(">II", 4 + len(table), 0) + table.replace(old, new) + bytes(-len(table) % 4)
        beam = self.beam[:start] + chunk + self.beam[start + 4 + size + -size % 4:]
        return replaced(beam, 4, struct.pack(">I", len(beam) - 8))

    def test_archives(self) -> None:
        archive = self.archive
        cases = {
            "empty": (b"", "not a .cbc file: it is empty"),
            "text": (b"hello\n", "not a .cbc file: it is text"),
            "zip": (b"PK\3\4\0\0", "not a .cbc file: it is a zip archive"),
            "start": (archive[:3], "the .cbc file is truncated"),
            "header": (archive[:60], "the .cbc file is truncated"),
            "end": (archive[:-1], "the .cbc file is truncated"),
            "to_dos": (archive.replace(b"\n", b"\r\n"), "copied as text"),
            "to_unix": (archive.replace(b"\r\n", b"\n"), "copied as text"),
            "version": (replaced(archive, 8, b"\3"), "damaged (in the header)"),
            "sections": (replaced(archive, 15, b"\1"), "damaged (in the header)"),
            "module": (archive.replace(b"marker", b"market"), "damaged (in tool)"),
            "newer": (NEWER_ARCHIVE, "format version 99, which needs a newer Clause"),
        }
        for name, (contents, cause) in cases.items():
            with self.subTest(name):
                (self.folder / f"{name}.cbc").write_bytes(contents)
                self.assertIn(cause, self.refusal(VM, f"{name}.cbc"))
                self.assertIn(cause, self.refusal(CLAUSE, "inspect", "--verify", f"{name}.cbc"))
        (self.folder / "beam.cbc").write_bytes(self.beam)
        self.assertIn("not a .cbc file: it is a .beam file", self.refusal(VM, "beam.cbc"))

    def test_a_changed_byte_of_an_archive_is_harmless_or_reported(self) -> None:
        expected = self.output(VM, "out.cbc")
        # The header, the indexes and the properties; then a sample of the contents.
        image = self.archive.index(b"marker")
        for offset in [*range(0, image, 7), *range(image - 120, image), *range(image, len(self.archive), 97)]:
            (self.folder / "changed.cbc").write_bytes(replaced(self.archive, offset, bytes([self.archive[offset] ^ 4])))
            done = self.execute(VM, "changed.cbc")
            if (done.returncode, done.stdout) != (0, expected):
                self.assertEqual(done.returncode, 1, f"at {offset}: {done.stderr}")
                self.assertRegex(done.stderr, r"^clause-vm: changed.cbc: .*(damaged|truncated).*\n$")

    def test_modules(self) -> None:
        beam = self.beam
        code = beam.index(b"Code") + 8
        cases = {
            "empty": (b"", "not a .beam file: it is empty"),
            "text": (b"hello\n", "not a .beam file: it is text"),
            "cut": (beam[:-5], "the .beam file is truncated"),
            "cut_gzip": (gzip.compress(beam)[:-20], "compressed data is truncated or damaged"),
            "to_dos": (beam.replace(b"\n", b"\r\n"), "copied as text"),
            "chunk": (beam.replace(b"ExpT", b"ExqT"), "damaged: it has no ExpT chunk"),
            "instruction": (replaced(beam, code + 20, b"\xfa"), "the .beam file is damaged"),
            "atom": (beam.replace(b"marker", b"marke\xf0"), "damaged: an atom is not UTF-8"),
            "literal": (self.with_literal(b"F\x3f\xf8", b"F\x7f\xf8"), "damaged: a literal is malformed"),
            "newer": (replaced(beam, code + 11, b"\xfa"), "instruction 250: the module needs a newer Clause"),
        }
        for name, (contents, cause) in cases.items():
            with self.subTest(name):
                (self.folder / f"{name}.beam").write_bytes(contents)
                self.assertIn(cause, self.refusal(VM, f"{name}.beam"))
                self.assertIn(cause, self.refusal(CLAUSE, "inspect", f"{name}.beam"))
                self.assert_refused(cause, f"{name}.beam")
        cases["archive"] = (self.archive, "not a .beam file: it is a .cbc file")
        (self.folder / "archive.beam").write_bytes(self.archive)
        self.module("loader", LOADER)
        log = self.output(VM, "loader.erl", *(f"{name}.beam" for name in cases))
        for name, (_, cause) in cases.items():
            self.assertRegex(log, f"Loading of {name}.beam failed: .*{cause}")
