"""Keep the worker's model current. A thread loads and checks; the loop only reads an attribute."""

import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Protocol

import structlog

from smsift.errors import ModelError
from smsift.kafka.catalog import STARTER
from smsift.kafka.model_topic import CatalogFollower, load_model, require_lasting_topic
from smsift.kafka.settings import KafkaSettings
from smsift.kernels.model import Model

WAIT_SECONDS = 0.5
RETRY_SECONDS = 2.0

log = structlog.get_logger()


class _Origin(Protocol):
    def first(self) -> Model:
        """Return the model to start with."""

    def next(self, current: Model) -> Model | None:
        """Wait briefly for another model. A bad one raises ModelError, once."""

    def close(self) -> None: ...


class ModelSource:
    """`current` is always a whole, checked model; read it once for each batch."""

    def __init__(self, origin: _Origin) -> None:
        self.refused = 0
        self._origin = origin
        self._closed = threading.Event()
        try:
            self._activate(origin.first())
        except BaseException:
            origin.close()
            raise
        self._thread = threading.Thread(target=self._follow, name="models", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        # A load that waits for an absent broker must not hold up the worker's exit.
        self._thread.join(timeout=2 * WAIT_SECONDS)

    def _activate(self, model: Model) -> None:
        self.activated_at = time.time()
        self.current = model
        log.info("model_active", model=model.id)

    def _follow(self) -> None:
        with closing(self._origin):
            while not self._closed.is_set():
                try:
                    model = self._origin.next(self.current)
                    if model is not None and model.id != self.current.id:
                        self._activate(model)
                except ModelError as error:
                    self.refused += 1
                    log.error("model_refused", cause=str(error), serving=self.current.id)
                except Exception as error:  # If this thread died, no rollback would arrive.
                    log.warning("model_unreachable", cause=str(error), serving=self.current.id)
                    self._closed.wait(RETRY_SECONDS)


class _Topic:
    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._follower = CatalogFollower(settings)
        self._settled = self._follower.catalog

    def first(self) -> Model:
        catalog = self._settled
        if catalog.active == STARTER:
            why = "it was made active" if catalog.models else "no model was ever published"
            log.info("using_starter_model", why=why, topic=self._settings.topics.models)
        try:
            return load_model(self._settings, catalog, catalog.active)
        except ModelError as error:
            raise ModelError(f"{error}; smsift models rollback restores the one before") from None

    def next(self, current: Model) -> Model | None:
        catalog = self._follower.wait(WAIT_SECONDS)
        if catalog is self._settled or catalog.active == current.id:
            return None
        # A refusal settles the matter. Any other failure leaves the catalog to be tried again.
        try:
            model = load_model(self._settings, catalog, catalog.active)
        except ModelError:
            self._settled = catalog
            raise
        self._settled = catalog
        return model

    def close(self) -> None:
        self._follower.close()


class _File:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen = self._stamp()

    def first(self) -> Model:
        return Model.load(self._path)

    def next(self, current: Model) -> Model | None:
        time.sleep(WAIT_SECONDS)
        stamp = self._stamp()
        if stamp == self._seen:
            return None
        self._seen = stamp
        try:
            return Model.load(self._path)
        except OSError as error:
            raise ModelError(f"{self._path}: {error.strerror}") from None

    def close(self) -> None:
        pass

    def _stamp(self) -> tuple[int, ...] | None:
        """Changes when the file is rewritten, renamed over, or reached by a new symlink."""
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def open_model_source(settings: KafkaSettings, pinned: Path | None) -> ModelSource:
    """Follow the pinned file, or else the model topic. Blocks until the active model is read."""
    if pinned is not None:
        return ModelSource(_File(pinned))
    require_lasting_topic(settings)
    return ModelSource(_Topic(settings))
