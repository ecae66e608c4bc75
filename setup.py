import os

from Cython.Build import cythonize
from setuptools import Extension, setup

setup(
    ext_modules=cythonize(
        Extension("*", ["src/smsift/*/*.pyx"], extra_compile_args=["-O3", "-g0"]),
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
