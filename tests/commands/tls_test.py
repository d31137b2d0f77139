"""Keys pass between Clause and OTP, and the standalone HTTPS example needs only certificate authorities."""

import http.server
import os
import re
import shutil
import ssl
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

from packing import CLAUSE, VM, PackingCase

ROOT = Path(__file__).parents[2]
PAGE = "caf\u00e9 and cake\n".encode() * 5000 + bytes(range(256))
SYSTEM_BUNDLE = "etc/ssl/certs/ca-certificates.crt"
CHROOT = ["chroot"] if os.geteuid() == 0 else ["unshare", "--map-root-user", "chroot"]
CLASSIC_PROOFS = 22


class KeyExchangeTest(PackingCase):
    def test_each_runtime_accepts_what_the_other_makes(self):
        self.output("erlc", str(Path(__file__).parent / "programs" / "key_exchange.erl"))
        self.pack("key_exchange.beam")
        on_clause, on_otp = [VM, "out.cbc"], ["escript", "key_exchange.beam"]
        for maker, checker in [(on_clause, on_otp), (on_otp, on_clause)]:
            self.output(*maker, "make", "keys")
            report = self.output(*checker, "check", "keys")
            self.assertRegex(report, r"\Achecked \d+\n\Z")
            self.assertGreaterEqual(int(report.split()[1]), CLASSIC_PROOFS)

    def test_a_missing_bundle_is_named(self):
        self.module("trust", 'application:set_env(public_key, cacerts_path, "absent.pem"), public_key:cacerts_get()')
        self.pack("trust.erl")
        self.assertIn("no certificate authorities were found in absent.pem", self.execute(VM, "out.cbc").stderr)


class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", str(len(PAGE)))
        self.end_headers()
        self.wfile.write(PAGE)

    def log_message(self, *_):
        pass


class FetchExampleTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.certify("authority")
        cls.certify("stranger")
        subprocess.run([CLAUSE, "pack", "--standalone", "-o", cls.folder / "fetch", ROOT / "examples" / "fetch.erl"],
                       check=True)
        if subprocess.run([*CHROOT, cls.folder, "/fetch"], capture_output=True).returncode != 2:
            raise unittest.SkipTest("needs a static VM, and the right to call chroot")

    @classmethod
    def certify(cls, name, *options):
        subprocess.run(["openssl", "req", "-x509", "-nodes", "-days", "2", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out",
                        f"{name}.pem", *options], cwd=cls.folder, check=True, capture_output=True)

    def serve(self, name):
        """Returns the address of a server whose certificate is for that name."""
        self.certify(name, "-CA", "authority.pem", "-CAkey", "authority.key", "-addext", f"subjectAltName=DNS:{name}",
                     "-addext", "basicConstraints=CA:FALSE")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / f"{name}.pem", self.folder / f"{name}.key")
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Page))
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.shutdown)
        return f"https://localhost:{server.server_port}/"

    def fetch(self, files, *arguments):
        """Runs the example in a root folder that holds only it and the files, which map places to certificates."""
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copy(self.folder / "fetch", root)
        for place, name in files.items():
            (root / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.folder / f"{name}.pem", root / place)
        return subprocess.run([*CHROOT, root, "/fetch", *arguments], capture_output=True, timeout=120)

    def assert_refused(self, done, reason):
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertTrue(re.search(reason, done.stderr.decode()), done.stderr)

    def test_fetches_with_a_given_authority(self):
        done = self.fetch({"ca.pem": "authority"}, self.serve("localhost"), "/ca.pem")
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertTrue(done.stdout == PAGE)

    def test_fetches_with_the_authorities_of_the_system(self):
        done = self.fetch({SYSTEM_BUNDLE: "authority"}, self.serve("localhost"))
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertTrue(done.stdout == PAGE)

    def test_refuses_a_wrong_name(self):
        self.assert_refused(self.fetch({SYSTEM_BUNDLE: "authority"}, self.serve("shop.test")), "hostname_check_failed")

    def test_refuses_an_unknown_authority(self):
        self.assert_refused(self.fetch({SYSTEM_BUNDLE: "stranger"}, self.serve("localhost")), "Unknown CA")

    def test_says_when_the_system_has_no_authorities(self):
        self.assert_refused(self.fetch({}, self.serve("localhost")), "no certificate authorities")
