"""The Dockerfile without Docker: its steps and its commands, run under bubblewrap.

The base image is stood in for by this machine's /usr and a Python of the same version.
"""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from docker.utils.build import exclude_paths

from deploy.manifests import ROOT, dockerfile, instruction

SYSTEM = ("usr", "bin", "lib", "lib64")


def base_python():
    """Return the installation folder of the Python that the Dockerfile names."""
    (version,) = {re.match(r"python:([\d.]+)", name)[1] for name in dockerfile().parent_images}
    program = shutil.which(f"python{version}")
    assert program, f"the image is built on Python {version}; put python{version} on PATH"
    asked = [program, "-c", "import sys; print(sys.base_prefix)"]
    return Path(subprocess.check_output(asked, text=True).strip())


def copy_context(target):
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    patterns = [line for line in lines if line and not line.startswith("#")]
    for name in exclude_paths(str(ROOT), patterns, dockerfile="deploy/Dockerfile"):
        if (ROOT / name).is_symlink() or (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name, follow_symlinks=False)


def build(folder):
    """Run the build stage, and leave in `folder` what the last stage copies from it."""
    environment = os.environ | {"PATH": f"{base_python() / 'bin'}:{os.environ['PATH']}"}
    machine = [entry.name for entry in Path("/").iterdir() if entry.name not in ("opt", "src")]
    workdir = instruction("WORKDIR")
    with tempfile.TemporaryDirectory() as context:
        copy_context(Path(context))
        sandbox = ["bwrap", *_binds("--dev-bind", machine), "--bind", folder, _installed_at()]
        sandbox += ["--bind", context, workdir, "--chdir", workdir]
        for step in dockerfile().structure:
            if step["instruction"] == "RUN":
                subprocess.run([*sandbox, "sh", "-c", step["value"]], env=environment, check=True)
    folder.chmod(0o755)


class Process:
    """A container's command, as process 1 and the image's user, with nothing writable."""

    def __init__(self, image, container):
        python = base_python()
        sandbox = ["bwrap", *_binds("--ro-bind", SYSTEM), "--dir", python, "--ro-bind", python]
        sandbox += [python, "--dir", "/opt", "--ro-bind", image, _installed_at(), "--dir", "/etc"]
        sandbox += ["--ro-bind", container.settings, "/etc/smsift", "--proc", "/proc"]
        sandbox += ["--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/"]
        sandbox += ["--unshare-pid", "--as-pid-1", "--chdir", "/", *_as_image_user()]
        self._output = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self._sandbox = subprocess.Popen(
            [*sandbox, *container.command],
            env=container.environment,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
        )

    @property
    def output(self):
        return Path(self._output.name).read_text()

    def wait(self, timeout=120):
        return self._sandbox.wait(timeout)

    def signal(self, number):
        if self._sandbox.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(self._sandbox.pid).children():
                    child.send_signal(number)


def _installed_at():
    stage, source, target = instruction("COPY").split()
    assert stage.startswith("--from=") and source == target, "a virtual environment cannot move"
    return target


def _binds(option, names):
    for path in (Path("/", name) for name in names):
        if path.is_symlink():
            yield from ("--symlink", path.readlink(), path)
        elif path.is_dir():
            yield from (option, path, path)


def _as_image_user():
    user, group = instruction("USER").split(":")
    if os.geteuid() != 0:
        return ["--unshare-user", "--uid", user, "--gid", group]
    # In a user namespace it would still be root to the files, and read what no other user can.
    keep = ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    return [*keep, "setpriv", "--reuid", user, "--regid", group, "--clear-groups"]
