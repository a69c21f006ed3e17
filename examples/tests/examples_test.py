"""Runs the examples on LAZYCL_BACKEND, and compares them with `reference`: examples_test.py FOLDER."""

import gzip
import hashlib
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAMS = Path(sys.argv.pop(1)).resolve()
BACKEND = os.environ["LAZYCL_BACKEND"]
# Long enough to take two calls.
TEXT = (Path(__file__).resolve().parents[2] / "docs/strict.md").read_bytes()[:2500]


def run(program, *words, backend=BACKEND):
    command = [PROGRAMS / program, *map(str, words)]
    return subprocess.run(
        command, env=os.environ | {"LAZYCL_BACKEND": backend}, capture_output=True, text=True
    )


class Examples(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.source, self.result = Path(folder.name, "source"), Path(folder.name, "result")

    def output_everywhere(self, *words):
        """What the program prints, which must be what it prints on `reference`."""
        runs = [run(*words, backend=backend) for backend in {BACKEND, "reference"}]
        for done in runs:
            self.assertEqual((done.returncode, done.stdout), (0, runs[0].stdout), done.stderr)
        return runs[0].stdout

    def code(self, command, data, *flags, backend=BACKEND, status=0):
        """The compressor's output, or its message if it is to fail."""
        self.source.write_bytes(data)
        self.result.unlink(missing_ok=True)
        done = run("compressor", command, self.source, self.result, *flags, backend=backend)
        self.assertEqual((done.returncode, self.result.exists()), (status, status == 0), done.stderr)
        return done.stderr if status else self.result.read_bytes()

    def test_the_manuals_programs(self):
        self.assertAlmostEqual(
            float(self.output_everywhere("first").split()[0]), 1 / (1 + math.exp(-0.75)), 5
        )
        self.output_everywhere("guide")

    def test_text_packs_smaller_than_gzip_and_unpacks_on_another_backend(self):
        packed = self.code("compress", TEXT)
        self.assertLess(len(packed), len(gzip.compress(TEXT, 9)))
        self.assertEqual(self.code("decompress", packed, backend="reference"), TEXT)
        if BACKEND != "reference":
            self.assertEqual(self.code("decompress", packed), TEXT)

    def test_other_data_comes_back(self):
        for data in b"", bytes(100) + random.Random(1).randbytes(100):
            self.assertEqual(self.code("decompress", self.code("compress", data)), data)

    def test_broken_files_are_reported(self):
        packed = self.code("compress", TEXT[:100])
        self.assertIn("damaged", self.code("decompress", packed[:40], status=1))
        self.assertIn("not a file", self.code("decompress", TEXT, status=2))

    @unittest.skipIf(BACKEND == "reference", "its native math is the strict math")
    def test_native_math_ties_a_file_to_its_device(self):
        packed = self.code("compress", TEXT[:600], "--native")
        self.assertEqual(self.code("decompress", packed), TEXT[:600])
        self.assertIn("native math", self.code("decompress", packed, backend="reference", status=1))

    def test_periodogram_finds_the_planted_period(self):
        printed = self.output_everywhere("periodogram", 2803)
        planted, found, explained = map(float, re.findall(r"\d+\.\d+", printed))
        self.assertAlmostEqual(1 / found, 1 / planted, delta=2e-4)
        signal, noise = 0.3**2 / 2, 0.1**2
        self.assertAlmostEqual(explained, signal / (signal + noise), delta=0.07)

    def test_coral_grows(self):
        def lit_pixels(frames):
            digest = self.output_everywhere("coral", self.result, 48, 24, frames).strip()
            pixels = self.result.read_bytes().removeprefix(b"P6\n48 24\n255\n")
            self.assertEqual((len(pixels), hashlib.sha256(pixels).hexdigest()), (3 * 48 * 24, digest))
            return sum(green > 50 for green in pixels[1::3])

        self.assertTrue(0 < lit_pixels(1) < lit_pixels(3))

    def test_a_resized_ramp_is_a_ramp(self):
        noise = random.Random(1)
        ramp = bytes(c for y in range(30) for x in range(60) for c in (4 * x, 8 * y, noise.randrange(256)))
        self.source.write_bytes(b"P6\n# a comment\n60 30\n255\n" + ramp)
        digest = self.output_everywhere("resize", self.source, self.result, 44).strip()
        pixels = self.result.read_bytes().removeprefix(b"P6\n44 22\n255\n")
        self.assertEqual((len(pixels), hashlib.sha256(pixels).hexdigest()), (3 * 44 * 22, digest))
        for x, y in (5, 3), (22, 11), (41, 19):
            red, green, _ = pixels[3 * (44 * y + x) :][:3]
            self.assertAlmostEqual(red, 4 * ((x + 0.5) * 60 / 44 - 0.5), delta=0.51)
            self.assertAlmostEqual(green, 8 * ((y + 0.5) * 30 / 22 - 0.5), delta=0.51)
        self.source.write_bytes(b"P6\n60 30\n255\n" + ramp[:-1])
        self.assertIn("cut short", run("resize", self.source, self.result, 44).stderr)


if __name__ == "__main__":
    if (probe := run("periodogram", 1)).returncode == 77:
        print("skipped:", probe.stderr)
        sys.exit(77)
    unittest.main()
