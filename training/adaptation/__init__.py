"""Teach an existing model from labels, without forgetting what it knew.

A general change learns the traffic, as far as its ham labels show that to be safe. A specific
change then corrects what is still wrong, and reaches little beyond the reported wording.
"""

from collections.abc import Sequence
from dataclasses import asdict

from smsift.errors import InputError
from smsift.kernels.combined import KERNELS
from smsift.kernels.model import Model
from smsift.training.adaptation import general, specific
from smsift.training.adaptation.learner import Learner
from smsift.training.corpus import Corpus
from smsift.training.default.calibration import budget_warnings
from smsift.training.default.pipeline import template_counts
from smsift.training.progress import Progress
from smsift.training.recipe import DEFAULT_RECIPE, Recipe


def adapt(
    root: Model,
    corpus: Corpus,
    recipe: Recipe = DEFAULT_RECIPE,
    progress: Progress | None = None,
    traffic: Sequence[str] = (),
) -> Model:
    """Move the root's weights as little as will fit the corpus, which may hold one label only.

    `traffic` is unlabelled text that corrections should leave alone.
    """
    if root.header["kernel"] not in KERNELS:
        raise InputError("a model of --preset paper cannot learn corrections; give a base corpus")
    progress = progress or (lambda step, done: None)
    learner = Learner.of(root, corpus, traffic, recipe.seed)
    progress("learning the traffic", 0.1)
    learner, margin = general.learn(learner, recipe.max_fpr)
    progress("learning the corrections", 0.8)
    weights = learner.moved(specific.change(learner)).weights
    counts = template_counts(learner.examples)
    header = {
        "threshold": root.threshold,
        "recipe": asdict(recipe) | {"root": root.id},
        "counts": counts,
        "validation": {
            "general_margin": margin,
            "warnings": budget_warnings(counts["ham_templates"], recipe.max_fpr),
        },
    }
    progress("learning the corrections", 1.0)
    return weights.to_model(header)
