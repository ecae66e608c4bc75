"""The model topic's format: one catalog record that points at models stored in chunks."""

from contextlib import suppress

import msgspec
from msgspec.structs import replace

from smsift.errors import InputError, ModelError

FORMAT = 1
CATALOG_KEY = b"catalog"
CHUNK_BYTES = 512 * 1024
KEPT_MODELS = 8
# Stands for the model bundled with each installation, which is never copied to the topic.
STARTER = "starter"


def chunk_key(model_id: str, number: int) -> bytes:
    return f"chunk/{model_id}/{number}".encode()


class Provenance(msgspec.Struct, frozen=True, kw_only=True):
    """What the retraining job made a model from."""

    digest: str  # of the labels, the base corpus, the recipe and the root
    feedback_end: int  # it read the feedback before this offset
    promoted: tuple[int, ...] = ()  # keys of holdout templates that it had to train on


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """One stored model."""

    id: str
    size: int
    chunks: int
    offset: int  # of the first chunk; a hint, since a mirrored topic has other offsets
    published: str
    root: str  # where retraining starts while this model is active; its own id if by hand
    made_from: Provenance | None = None

    @property
    def by_hand(self) -> bool:
        return self.root == self.id

    @property
    def keys(self) -> list[bytes]:
        return [chunk_key(self.id, number) for number in range(self.chunks)]


class Catalog(msgspec.Struct, frozen=True, kw_only=True):
    """The whole state of the topic. Every change writes it again."""

    format: int = FORMAT
    revision: int = 0
    active: str = STARTER
    earlier: tuple[str, ...] = ()  # what was active before; a rollback takes the last
    suspended: bool = False
    models: tuple[Entry, ...] = ()  # oldest first
    withdrawn: tuple[tuple[int, int], ...] = ()  # first and last offsets of feedback to ignore

    def entry(self, model_id: str) -> Entry | None:
        return next((entry for entry in self.models if entry.id == model_id), None)

    @property
    def root(self) -> str:
        entry = self.entry(self.active)
        return entry.root if entry else STARTER

    def find(self, prefix: str) -> str:
        """Complete the start of an id."""
        ids = [STARTER, *(entry.id for entry in self.models)]
        matches = [each for each in ids if prefix and each.startswith(prefix.lower())]
        if len(matches) != 1:
            count = "more than one" if matches else "no"
            raise InputError(f"{count} stored model has that id; see smsift models list")
        return matches[0]

    def activating(self, model_id: str) -> "Catalog":
        if model_id == self.active:
            return self
        earlier = [each for each in (*self.earlier, self.active) if each != model_id]
        return replace(self, active=model_id, earlier=tuple(earlier[-(KEPT_MODELS - 1) :]))

    def adding(self, entry: Entry) -> "Catalog":
        """Activate a new model, and drop those that nothing needs any more."""
        models = [*(each for each in self.models if each.id != entry.id), entry]
        catalog = self.activating(entry.id)
        kept = {*catalog.earlier, *(each.id for each in models[-KEPT_MODELS:])}
        kept |= {each.root for each in models if each.id in kept}
        return replace(catalog, models=tuple(each for each in models if each.id in kept))

    def rolled_back_to(self, model_id: str) -> "Catalog":
        """Unlike activating, forget the way back, so that another rollback goes further."""
        cut = self.earlier.index(model_id) if model_id in self.earlier else len(self.earlier)
        return replace(self, active=model_id, earlier=self.earlier[:cut], suspended=True)

    def restoring(self, first: int, last: int) -> "Catalog":
        """Count the feedback at these offsets again."""
        before = [(start, min(end, first - 1)) for start, end in self.withdrawn if start < first]
        after = [(max(start, last + 1), end) for start, end in self.withdrawn if end > last]
        return replace(self, withdrawn=(*before, *after))

    def withdrawing(self, first: int, last: int) -> "Catalog":
        others = self.restoring(first, last).withdrawn
        return replace(self, withdrawn=tuple(sorted([*others, (first, last)])))


class NewerCatalogError(ModelError):
    """A later release wrote the catalog, so this one must not read or overwrite it."""


class _Versioned(msgspec.Struct):
    format: int
    active: object = None


def decode_catalog(value: bytes | None, place: str) -> Catalog:
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        found = msgspec.json.decode(value or b"", type=_Versioned)
        if found.format > FORMAT:
            raise NewerCatalogError(
                f"the catalog at {place} is in format {found.format}, but this smsift reads "
                f"formats up to {FORMAT}; upgrade smsift"
            )
        if found.active:
            return msgspec.json.decode(value or b"", type=Catalog)
    raise ModelError(
        f"the catalog at {place} is damaged; smsift models activate or publish replaces it"
    )
