"""Keep the policy in step with its file, off the worker's thread."""

import threading
from pathlib import Path

import structlog

from smsift.errors import InputError
from smsift.worker.policy import Policy
from smsift.worker.record_settings import RecordSettings

POLL_SECONDS = 0.5


class PolicyWatcher:
    """`current` is the last good policy. A bad file at the start raises InputError."""

    def __init__(self, path: Path, records: RecordSettings) -> None:
        self._path = path
        self._records = records
        self._seen = self._loaded = _signature(path)
        self.current = Policy.load(path, records)
        self.refused = 0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="policy", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            before, self._seen = self._seen, _signature(self._path)
            # Half a file can be valid TOML, so wait until it has stopped changing.
            if self._seen == before and self._seen != self._loaded:
                self._reload()

    def _reload(self) -> None:
        log = structlog.get_logger()
        self._loaded = self._seen
        try:
            policy = Policy.load(self._path, self._records)
        except InputError as error:
            self.refused += 1
            log.error("policy refused; the old one stays", cause=str(error))
            return
        if _signature(self._path) == self._loaded:
            self.current = policy
            log.info("policy reloaded", path=str(self._path), rules=len(policy.rule_ids) - 1)


def _signature(path: Path) -> tuple[int, ...] | None:
    """stat follows symlinks, so a ConfigMap's swap shows as another inode."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
