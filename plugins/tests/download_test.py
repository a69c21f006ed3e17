"""Runs `download:` jobs against a server of its own on loopback: download_test.py LAZYCL."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROGRAM = Path(sys.argv.pop(1)).resolve()
BODY = bytes(range(256)) * 300
DIGEST = hashlib.sha256(BODY).hexdigest()
# A proxy would take the requests off this machine.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        if self.path == "/stalled":
            self.rfile.read()  # until the client gives up
            return
        status, headers, body = self.server.routes.get(self.path, (404, {}, b"not here"))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Download(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.job = Path(folder.name, "job.json")
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # clients hang up on purpose
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"http://{self.host}"
        self.server.paths = []
        self.server.routes = {
            "/data": (200, {"Content-Length": len(BODY)}, BODY),
            "/unsized": (200, {}, BODY),
            "/empty": (200, {}, b""),
            "/cut": (200, {"Content-Length": len(BODY)}, BODY[:10]),
            "/moved": (302, {"Location": "/data"}, b"see there"),
            "/moved-at-length": (302, {"Location": "/small", "Content-Length": len(BODY)}, BODY),
            "/small": (200, {"Content-Length": 3}, b"abc"),
            "/long-404": (404, {"Content-Length": len(BODY)}, BODY),
            "/long-302": (302, {"Content-Length": len(BODY)}, BODY),
            "/announced": (200, {"Content-Length": 1 << 40}, b""),
            "/nowhere": (302, {}, b"see nowhere"),
            "/loop": (302, {"Location": "/loop"}, b""),
            "/to-file": (302, {"Location": self.job.as_uri()}, b""),
            "/to-ftp": (302, {"Location": f"ftp://{self.host}/data"}, b""),
        }
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)

    def run_job(self, text, status=0, flags=("--allow-download",), args=()):
        """The output's description, or the message if the job is to fail."""
        blobs = {"x": {"code": "download:" + text, "args": args}}
        self.job.write_text(json.dumps({"lazycl": 1, "blobs": blobs, "outputs": ["x"]}))
        command = [PROGRAM, "run", self.job, "--json", *flags]
        done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else json.loads(done.stdout)["outputs"]["x"]

    def test_only_a_digest_makes_it_reproducible(self):
        for text, reproducible in [
            ("/data", False),
            (f"/moved sha256={DIGEST}", True),
            (f"/unsized\r\n  max_bytes={len(BODY)} sha256={DIGEST.upper()}\r\n", True),
        ]:
            output = self.run_job(self.url + text)
            self.assertEqual((output["sha256"], output["reproducible"]), (DIGEST, reproducible))
        self.assertEqual(self.run_job(self.url + "/empty")["bytes"], 0)

    def test_a_redirects_body_is_not_counted(self):
        output = self.run_job(self.url + "/moved-at-length max_bytes=3")
        self.assertEqual(output["sha256"], hashlib.sha256(b"abc").hexdigest())

    def test_a_job_needs_permission(self):
        self.assertIn("--allow-download", self.run_job(self.url + "/data", status=2, flags=()))
        self.assertEqual(self.server.paths, [])

    def test_failures_name_the_url_and_the_cause(self):
        for text, cause in {
            "/data sha256=" + "0" * 64: DIGEST,
            f"/data max_bytes={len(BODY) - 1}": "larger than max_bytes",
            f"/unsized max_bytes={len(BODY) - 1}": "larger than max_bytes",
            "/stalled timeout_ms=50": "timeout_ms=50",
            "/missing": "404",
            "/nowhere": "302",
            "/long-404 max_bytes=3": "error: 404",
            "/long-302 max_bytes=3": "status 302",
            "/announced": "larger than max_bytes",
            "/cut": str(len(BODY) - 10),
            "/loop": "redirects",
            "/to-file": "only http and https",
            "/to-ftp": "only http and https",
        }.items():
            with self.subTest(text):
                message = self.run_job(self.url + text, status=1)
                self.assertIn(self.url + text.split()[0], message)
                self.assertIn(cause, message)

    def test_a_password_stays_out_of_messages(self):
        self.assertNotIn("secret", self.run_job(f"http://me:secret@{self.host}/missing", status=1))

    def test_bad_text_is_refused_before_any_request(self):
        for text, cause in {
            "": "must start with",
            self.host: "must start with",
            self.job.as_uri(): "not 'file'",
            f"ftp://{self.host}/data": "not 'ftp'",
            f"{self.url}/data\0x": "zero byte",
            f"{self.url}/data sha256=abc": "64 hex digits",
            f"{self.url}/data max_bytes=1e6": "whole number",
            f"{self.url}/data timeout_ms=0": "whole number",
            f"{self.url}/data max_bytes=1 max_bytes=2": "twice",
            f"{self.url}/data md5=0": "no setting",
        }.items():
            with self.subTest(text):
                self.assertIn(cause, self.run_job(text, status=2))
        self.assertIn("no arguments", self.run_job(self.url + "/data", status=2, args=[1]))
        self.assertEqual(self.server.paths, [])


if __name__ == "__main__":
    unittest.main()
