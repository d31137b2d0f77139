"""Checks the ad-hoc signature of an executable for macOS as its kernel would, since none can be run here."""

import hashlib
import struct
import unittest

SYMBOLS, SEGMENT, SIGNATURE = 0x2, 0x19, 0x1d
HEADER_BYTES, PAGE_BYTES = 32, 4096


def load_commands(file: bytes) -> list[tuple[int, bytes]]:
    commands, offset = [], HEADER_BYTES
    for _ in range(struct.unpack_from("<I", file, 16)[0]):
        kind, size = struct.unpack_from("<II", file, offset)
        commands.append((kind, file[offset + 8:offset + size]))
        offset += size
    return commands


def assert_signed(case: unittest.TestCase, file: bytes, name: str) -> None:
    """The signature is last, lies in the last segment, and has the hash of every page before it."""
    commands = load_commands(file)
    [(start, size)] = [struct.unpack("<II", body) for kind, body in commands if kind == SIGNATURE]
    case.assertEqual((start % 16, start + size), (0, len(file)))
    segments = [struct.unpack_from("<16s4Q", body) for kind, body in commands if kind == SEGMENT]
    segment_name, _, memory_size, offset, file_size = segments[-1]
    case.assertEqual((segment_name.rstrip(b"\0"), offset + file_size), (b"__LINKEDIT", len(file)))
    case.assertGreaterEqual(memory_size, file_size)

    magic, length, blobs, slot, directory_offset = struct.unpack_from(">5I", file, start)
    case.assertEqual((magic, length, blobs, slot), (0xfade0cc0, size, 1, 0))
    directory = file[start + directory_offset:]
    magic, length, _, flags, hashes_offset, name_offset, _, pages, covered = struct.unpack_from(">9I", directory)
    case.assertEqual((magic, length, flags & 2, covered), (0xfade0c02, len(directory), 2, start))
    case.assertEqual(directory[name_offset:].split(b"\0")[0], name.encode())
    hashes = [hashlib.sha256(file[at:min(at + PAGE_BYTES, start)]).digest() for at in range(0, start, PAGE_BYTES)]
    case.assertEqual(pages, len(hashes))
    case.assertTrue(directory[hashes_offset:] == b"".join(hashes), "a page's hash is wrong")
