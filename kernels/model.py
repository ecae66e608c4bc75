"""A trained model: load it, score with it, and ask it why."""

import importlib
import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from smsift.errors import InputError, ModelError
from smsift.kernels import modelfile, tokenizer
from smsift.kernels.bundled import read_table
from smsift.kernels.combined import KERNELS, CombinedScorer
from smsift.kernels.findings import link_finding_names, reason_names
from smsift.kernels.modelfile import MAX_MODEL_BYTES

__all__ = ["MAX_MODEL_BYTES", "Explanation", "Model", "Verdict", "reason_names"]

STARTER_FILE = "starter.smsift"
SCORERS = {
    **dict.fromkeys(KERNELS, ("combined", "CombinedScorer")),
    "paper-hmm": ("paper_hmm", "PaperHmmScorer"),
    "paper-de": ("paper_centroids", "PaperCentroidScorer"),
}

Text = str | bytes
Label = Literal["ham", "spam"]


class Scorer(Protocol):
    def assess(self, texts: Iterable[Text]) -> tuple[NDArray[np.float64], NDArray[np.uint32]]: ...
    def assess_one(self, text: Text) -> tuple[float, int]: ...
    def words(self, text: Text) -> list[tuple[str, str, float]]: ...


class Verdict(NamedTuple):
    verdict: Label
    score: float
    reasons: tuple[str, ...]


class Word(NamedTuple):
    text: str
    state: str
    weight: float


class Link(NamedTuple):
    host: str
    domain: str
    findings: tuple[str, ...]


class Explanation(NamedTuple):
    verdict: Label
    score: float
    reasons: tuple[str, ...]
    folded: str
    words: list[Word]
    links: list[Link]


class Model:
    """Scores messages. A model never changes, and threads may share one."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.id, self.header, self.arrays = modelfile.unpack(data)
        threshold, kernel = self.header.get("threshold"), self.header.get("kernel")
        if not isinstance(threshold, int | float) or not 0 < threshold <= 1:
            raise ModelError("the model's threshold is not a probability")
        if not isinstance(kernel, str) or kernel not in SCORERS:
            raise ModelError("the model needs a kernel that this release lacks; upgrade smsift")
        for section in ("recipe", "counts", "validation"):
            if not isinstance(self.header.setdefault(section, {}), dict):
                raise ModelError(f"the model's {section} is not a table")
        self.threshold = float(threshold)
        module, name = SCORERS[kernel]
        scorer = getattr(importlib.import_module(f"smsift.kernels.{module}"), name)
        self._scorer: Scorer = scorer(self.header, self.arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        return cls(bytes(data))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        with open(path, "rb") as file:
            data = file.read(MAX_MODEL_BYTES + 1)
        try:
            return cls(data)
        except ModelError as error:
            raise ModelError(f"{os.fspath(path)}: {error}") from None

    @staticmethod
    @cache
    def starter() -> "Model":
        """The bundled model."""
        return Model(read_table(STARTER_FILE))

    @classmethod
    def build(cls, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> "Model":
        return cls(modelfile.pack(header, arrays))

    def to_bytes(self) -> bytes:
        return self._data

    def save(self, path: str | os.PathLike[str]) -> None:
        """Replace the file in one step, so that a worker following it never reads a part."""
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"{os.fspath(path)} is not a regular file")
        draft = f"{os.fspath(path)}.{os.urandom(4).hex()}.tmp"
        try:
            with open(draft, "wb") as file:
                file.write(self._data)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, path)
        except OSError as error:
            if os.path.exists(draft):
                os.unlink(draft)
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None

    def scores(self, texts: Iterable[Text]) -> NDArray[np.float64]:
        """Give each text's probability of being spam."""
        return self._scorer.assess(texts)[0]

    def assess(
        self, texts: Iterable[Text], listener: tokenizer.Listener | None = None
    ) -> tuple[NDArray[np.float64], NDArray[np.uint32]]:
        """Give each text's score, and its findings as bits for `reason_names`.

        The papers' kernels have tokens of their own, so their listener hears nothing.
        """
        if isinstance(self._scorer, CombinedScorer):
            return self._scorer.assess(texts, listener)
        return self._scorer.assess(texts)

    def classify(self, text: Text) -> Verdict:
        score, findings = self._scorer.assess_one(text)
        # tuple.__new__ skips the generated constructor, which costs as much as the scoring.
        if score >= self.threshold:
            return tuple.__new__(Verdict, ("spam", score, reason_names(findings)))
        return tuple.__new__(Verdict, ("ham", score, ()))

    def explain(self, text: Text) -> Explanation:
        words = [Word(*word) for word in self._scorer.words(text)]
        links = [
            Link(link.host, link.domain, link_finding_names(link.findings))
            for link in tokenizer.links(text)
        ]
        return Explanation(*self.classify(text), tokenizer.fold(text), words, links)

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes]]:
        return Model, (self._data,)

    def __repr__(self) -> str:
        return f"<Model {self.id}>"
