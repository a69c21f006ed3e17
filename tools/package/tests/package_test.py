"""Builds the main job outside the checkout, in each way that docs/install.md gives, and runs it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BUILD = Path(os.environ["BUILD"])


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    environment |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def digests(program, **variables):
    """By backend."""
    return dict(re.findall(r"^(\S+): .*\n  ([0-9a-f]{64})", run(program, **variables), re.M))


def exports(library, *flags):
    lines = run("nm", "--dynamic", "--defined-only", *flags, library).splitlines()
    return [name for _, kind, name in (line.split(" ", 2) for line in lines) if kind != "A"]


def loader_of(module):
    return Path(re.search(r"libOpenCL\S* => (\S+)", run("ldd", module))[1]).resolve()


class Outside(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.consumer = Path(shutil.copytree(HERE / "consumer", cls.folder / "consumer"))
        for name in "recurrent_net.cpp", "recurrent_net.hpp":
            shutil.copy(ROOT / "examples" / name, cls.consumer)
        cls.expected = digests(BUILD / "examples/recurrent_net")
        assert "reference" in cls.expected


class Installed(Outside):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", cls.folder / "staged")
        cls.tree = (cls.folder / "staged" / os.environ["PREFIX"].lstrip("/")).rename(cls.folder / "moved")
        cls.libdir = cls.tree / os.environ["LIBDIR"]

    def test_the_library_is_versioned_and_exports_only_the_public_api(self):
        library = self.libdir / "liblazycl.so"
        self.assertIn("soname: [liblazycl.so.0]", run("readelf", "-d", library, LC_ALL="C"))
        headers = "".join(header.read_text() for header in self.tree.glob("**/lazycl/*.hpp"))
        public = set(re.findall(r"LAZYCL_API (?:[^;({]* )?(\w+)\(", headers))
        public |= set(re.findall(r"(?:class|struct) LAZYCL_API (\w+)", headers))
        symbols = exports(library, "--demangle")
        self.assertGreater(len(symbols), 100)
        for symbol in symbols:
            name = re.match(r"(?:[a-z ]+ for )?lazycl::(?:strict::|array::(?:nn::)?)?(\w+)", symbol)
            self.assertIn(name and name[1], public, symbol)

    def test_each_module_exports_one_symbol(self):
        modules = sorted(self.libdir.glob("lazycl-*.so"))
        self.assertEqual([m.name for m in modules], sorted(m.name for m in BUILD.glob("lazycl-*.so")))
        for module in modules:
            self.assertEqual(exports(module), ["lazycl_plugin_entry"], module)

    def test_a_module_prefers_the_loader_that_is_installed_beside_it(self):
        # The wrap puts one there. A copy of the one in use stands for it.
        folder = self.folder / "with_loader"
        folder.mkdir()
        module = shutil.copy(self.libdir / "lazycl-icd.so", folder)
        shutil.copy(loader_of(self.libdir / "lazycl-icd.so"), folder / "libOpenCL.so.1")
        self.assertEqual(loader_of(module).parent, folder.resolve())

    def test_the_program_finds_the_moved_library_and_its_backends(self):
        program = self.tree / os.environ["BINDIR"] / "lazycl"
        library = re.search(r"liblazycl\S* => (\S+)", run("ldd", program))[1]
        self.assertEqual(Path(library).resolve().parent, self.libdir.resolve())
        self.assertIn('"reference"', json.dumps(json.loads(run(program, "devices", "--json"))))

    def test_pkg_config(self):
        flags = run("pkg-config", "--cflags", "--libs", "lazycl", PKG_CONFIG_PATH=self.libdir / "pkgconfig")
        program = self.folder / "by_pkg_config"
        run("c++", "-std=c++20", self.consumer / "recurrent_net.cpp", *shlex.split(flags), "-o", program)
        self.assertEqual(digests(program, LD_LIBRARY_PATH=self.libdir), self.expected)

    def test_cmake(self):
        build = self.folder / "by_cmake"
        run("cmake", "-GNinja", "-S", self.consumer, "-B", build, f"-DCMAKE_PREFIX_PATH={self.tree}")
        run("cmake", "--build", build)
        self.assertEqual(digests(build / "recurrent_net"), self.expected)


class Subproject(Outside):
    def test_from_a_git_url(self):
        repository, build = self.folder / "lazycl.git", self.consumer / "build"
        run(HERE / "snapshot", repository)
        wrap = self.consumer / "subprojects/lazycl.wrap"
        wrap.parent.mkdir()
        wrap.write_text(f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = main\n")
        # Only the plumbing is under test, so it is built in the quickest way.
        quick = "--unity=on -Dunity_size=100 -Doptimization=0 -Ddebug=false -Dauto_features=disabled".split()
        run("meson", "setup", build, self.consumer, "--force-fallback-for=lazycl", *quick)
        run("meson", "compile", "-C", build, CCACHE_BASEDIR=self.folder, CCACHE_NOHASHDIR=1)
        self.assertEqual(digests(build / "recurrent_net"), self.expected)


if __name__ == "__main__":
    unittest.main()
