"""Decide whether a candidate may replace the active model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import as_file, files
from itertools import compress

import numpy as np

from smsift.kernels.model import Model
from smsift.training.corpus import Corpus, read_corpus
from smsift.training.default.calibration import budget_warnings
from smsift.training.retraining import flips
from smsift.training.retraining.labels import Labels, Mask, held, misjudged
from smsift.training.retraining.recent import RecentHam
from smsift.training.retraining.summary import Refusal
from smsift.training.starter.templates import all_templates, held_out_templates, write_all

# The shares that may change for the worse, beyond chance. Gateways disagree about marketing.
TEMPLATE_HAM_RATE = 0.005
MARKETING_RATE = 0.2
SPAM_RATE = 0.03
UNEXPLAINED_FLIP_RATE = 0.005
# Where the active model misses much, this many spam caught are worth one ham held, up to a cap.
SPAM_PER_HAM = 10
MAX_HAM_RATE = 0.01
LOOKALIKE_SHARE = 0.02  # of missed spam may resemble known ham
MIN_REVIEWED_HAM = 20
DOUBTED = 0.52  # just above the scores of texts that a model finds too strange to hold
COMPARED_LABELS = 5000
QUOTED_PLACES = 5


def allowance(count: int, rate: float) -> int:
    """The most mistakes that chance explains, 19 times in 20, in `count` texts at this rate."""
    mean = count * rate
    return math.floor(mean + 1.645 * math.sqrt(mean * (1 - rate)) + 0.5)


def bundled_must_pass() -> Corpus:
    with as_file(files(__package__) / "data" / "must-pass.tsv") as path:
        return read_corpus([path])


@dataclass
class Gate:
    """Each check yields its refusals, and leaves its counts in `checks`."""

    candidate: Model
    active: Model
    root: Model
    max_fpr: float
    checks: dict[str, dict[str, int]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def must_pass(self, own: Corpus) -> Iterator[Refusal]:
        """The user's messages must all be right. Of the bundled ones, none may turn wrong."""
        bundled = bundled_must_pass()
        excused = misjudged(self.active, bundled) & misjudged(self.root, bundled)
        failed = {
            "bundled": misjudged(self.candidate, bundled) & ~excused,
            "your": misjudged(self.candidate, own),
        }
        total = sum(int(wrong.sum()) for wrong in failed.values())
        self.checks["must_pass"] = {"messages": len(bundled) + len(own), "failed": total}
        for whose, wrong in failed.items():
            if wrong.any():
                numbers = _some(np.flatnonzero(wrong) + 1)
                yield Refusal(
                    "must_pass",
                    f"it misjudges {wrong.sum()} of the must-pass messages ({whose} {numbers})",
                )

    def templates(self) -> Iterator[Refusal]:
        """Compare with the root too, so that small losses cannot add up from run to run."""
        corpus = held_out_templates()
        wrong = misjudged(self.candidate, corpus)
        baselines = [misjudged(self.active, corpus), misjudged(self.root, corpus)]
        for name, rows in _groups(corpus):
            rate = MARKETING_RATE if name == "marketing ham" else TEMPLATE_HAM_RATE
            allowed = allowance(rows.sum(), SPAM_RATE if name == "spam" else rate)
            before = min(each[rows].sum() for each in baselines)
            yield from self._compare("templates", name, wrong[rows], before, allowed)

    def holdout(self, labels: Labels, holdout: Mask) -> Iterator[Refusal]:
        """Compare one text of each template that neither model was trained on.

        The active model's mistakes were moved out of the holdout, to be learned. They are counted
        back in on its side, or it would look perfect.
        """
        fold = labels.first_of_template(labels.in_holdout_fold)
        corpus, unseen = labels.corpus.take(fold), holdout[fold]
        wrong, was_wrong = misjudged(self.candidate, corpus), misjudged(self.active, corpus)
        missed_spam = (was_wrong & corpus.spam).sum() / max(1, (~corpus.spam).sum())
        ham_rate = max(self.max_fpr, min(MAX_HAM_RATE, missed_spam / SPAM_PER_HAM))
        for name, rows in _groups(corpus):
            allowed = allowance((rows & unseen).sum(), SPAM_RATE if name == "spam" else ham_rate)
            before = was_wrong[rows].sum()
            yield from self._compare("holdout", name, wrong[rows & unseen], before, allowed)
        ham = wrong[unseen & ~corpus.spam]
        self.warnings += budget_warnings(len(ham), self.max_fpr, "ham templates in the holdout")
        if ham.sum() > allowance(len(ham), self.max_fpr):
            self.warnings.append(
                f"the candidate held {ham.sum():,} of {len(ham):,} ham templates that it had not "
                "seen, which is over the budget; label more before you block traffic"
            )

    def count_unlearned(self, corpus: Corpus) -> None:
        wrong = int(misjudged(self.candidate, corpus).sum())
        self.checks["labels"] = {"messages": len(corpus), "wrong": wrong}
        if wrong:
            self.warnings.append(
                f"the candidate still misjudges {wrong:,} of {len(corpus):,} labels, which are too "
                "like messages of the other class; a policy rule can tell those apart"
            )

    def recent_ham(self, recent: RecentHam, labels: Labels, new: Mask) -> Iterator[Refusal]:
        """The `new` labels are those that the active model was not fitted to."""
        passed = ~held(self.active, recent.texts)
        # What the root already takes for spam, if not surely enough to hold, is no surprise.
        trusted = self.root.scores(recent.texts) < min(DOUBTED, self.root.threshold)
        flipped = passed & trusted & held(self.candidate, recent.texts)
        texts, places = list(compress(recent.texts, flipped)), np.array(recent.places)[flipped]
        count = int(passed.sum())
        self.checks["recent_ham"] = {"messages": count, "flipped": len(texts)}
        self.warnings += budget_warnings(count, self.max_fpr, "recent ham messages")
        spam, ham = (labels.newest(each, COMPARED_LABELS) for each in labels.by_class)
        ham += write_all([each for each in all_templates() if not each.spam], seed=0).texts
        reported, familiar = flips.attribute(texts, spam, ham)
        missed = max(self._share_of_missed_spam(labels, each) for each in (new, np.ones_like(new)))
        if hinge := flips.find_hinge(self.candidate, list(compress(texts, ~reported))):
            yield Refusal(
                "one_word",
                f"it holds recent ham for one word alone (partition@offset "
                f"{_some(places[~reported][hinge.flips])}); spam labels with that word are "
                f"at feedback offsets {_some(_spam_offsets_with(hinge.word, labels))}",
            )
        for kind, found, rate in (
            ("that no report explains", ~reported, max(UNEXPLAINED_FLIP_RATE, missed)),
            ("that resemble known ham", familiar, max(self.max_fpr, missed * LOOKALIKE_SHARE)),
        ):
            wrong, allowed = int(found.sum()), allowance(count, rate)
            self.checks[f"recent_ham: {kind}"] = {"flipped": wrong, "allowed": allowed}
            if wrong > allowed:
                yield Refusal(
                    "recent_ham",
                    f"of {count:,} recent ham it holds {wrong:,} {kind} (partition@offset "
                    f"{_some(places[found])}); label a sheet from smsift review, ham too",
                )

    def _share_of_missed_spam(self, labels: Labels, among: Mask) -> float:
        """Estimate how much of what passes is spam. Reports of spam alone cannot tell."""
        corpus = labels.corpus.take(labels.first_of_template(among))
        spam = corpus.spam[~held(self.active, corpus.texts)]
        return float(spam.mean()) if (~spam).sum() >= MIN_REVIEWED_HAM else 0.0

    def _compare(
        self, check: str, group: str, wrong: Mask, before: int, allowed: int
    ) -> Iterator[Refusal]:
        count, now = len(wrong), int(wrong.sum())
        counts = {"messages": count, "wrong": now, "before": int(before), "allowed": allowed}
        self.checks[f"{check}: {group}"] = counts
        if now > before + allowed:
            verb = "misses" if group == "spam" else "holds"
            yield Refusal(
                check, f"it {verb} {now:,} of {count:,} {group} in the {check}, up from {before:,}"
            )


def _groups(corpus: Corpus) -> Iterator[tuple[str, Mask]]:
    """Ham by category, since a category can be lost whole while accuracy barely moves."""
    categories = np.array(corpus.categories, object)
    for category in sorted(set(categories[~corpus.spam])):
        yield f"{category} ham".strip(), ~corpus.spam & (categories == category)
    if corpus.spam.any():
        yield "spam", corpus.spam


def _spam_offsets_with(word: str, labels: Labels) -> np.ndarray:
    rows = np.flatnonzero(labels.corpus.spam)
    rows = rows[[word in flips.words_of(labels.corpus.texts[row]) for row in rows]]
    return np.sort(labels.offsets[rows])


def _some(places: np.ndarray) -> str:
    shown = ", ".join(map(str, places[:QUOTED_PLACES])) or "none"
    return f"{shown} ... {places[-1]}" if len(places) > QUOTED_PLACES else shown
