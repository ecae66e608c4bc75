import os
import runpy
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildKernels(build_ext):
    """Compile the extensions, and jieba's dictionary into a file beside the segmenter."""

    def run(self):
        super().run()
        compiler = runpy.run_path("src/smsift/kernels/segmenter_build.py")
        segmenter = Path(self.get_ext_fullpath("smsift.kernels.segmenter"))
        compiler["compile_dictionary"](segmenter.with_name("segmenter.dict"))


setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=cythonize(
        # Python's own -fwrapv slows every loop over an int, and no kernel relies on it.
        Extension("*", ["src/smsift/*/*.pyx"], extra_compile_args=["-O3", "-g0", "-fno-wrapv"]),
        build_dir="build",
        include_path=["src"],
        force=True,
        compiler_directives={
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "initializedcheck": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
