"""The examples of ports and sockets do what their comments say."""

import http.client
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


class PortExamplesTest(unittest.TestCase):
    def command(self, example: str, *arguments: str) -> list[str | Path]:
        programs = Path(os.environ["CLAUSE_BIN"])
        packed = Path(self.enterContext(tempfile.TemporaryDirectory())) / "example.cbc"
        subprocess.run([programs / "clause", "pack", "-o", packed, EXAMPLES / f"{example}.erl"], check=True)
        return [programs / "clause-vm", packed, *arguments]

    def test_through_passes_input_output_and_status(self) -> None:
        data = b"pear\napple\n" * 300_000
        command = self.command("through", "sh", "-c", "tr a-z A-Z; exit 3")
        result = subprocess.run(command, input=data, stdout=subprocess.PIPE, timeout=60)
        self.assertEqual(result.returncode, 3)
        self.assertTrue(result.stdout == data.upper())

    def test_jobs_reports_in_order(self) -> None:
        command = self.command("jobs", "2", "2000", "sleep 60", "echo one", "echo oops >&2; exit 3")
        result = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=60)
        self.assertEqual(result.returncode, 1)
        expected = ["[timeout] sleep 60", "[exit 0] echo one", "one", "[exit 3] echo oops >&2; exit 3", "oops"]
        self.assertEqual(result.stdout.splitlines(), expected)

    def test_http_server_answers_on_one_connection(self) -> None:
        server = self.enterContext(subprocess.Popen(self.command("http_server", "0"), stdout=subprocess.PIPE))
        self.addCleanup(server.terminate)
        assert server.stdout is not None
        connection = http.client.HTTPConnection("127.0.0.1", int(server.stdout.readline().split(b":")[-1]), timeout=60)
        self.addCleanup(connection.close)
        for method, body, expected in [("GET", None, b"Hello, /you\n"), ("POST", b"x" * 200_000, b"x" * 200_000)] * 2:
            connection.request(method, "/you", body)
            response = connection.getresponse()
            self.assertEqual((response.status, response.read()), (200, expected))
