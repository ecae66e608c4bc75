"""One run of the retraining job, from the topics and back to them."""

from smsift.kafka import publishing
from smsift.kafka.catalog import Catalog, Provenance
from smsift.kafka.feedback import read_feedback
from smsift.kafka.model_topic import load_model, read_catalog
from smsift.retrain_settings import RetrainSettings
from smsift.training.corpus import read_corpus
from smsift.training.progress import Progress
from smsift.training.retraining.candidate import Materials
from smsift.training.retraining.labels import digest, gather
from smsift.training.retraining.recent import sample_recent_ham
from smsift.training.retraining.summary import Summary

SUSPENDED = "a rollback suspended publishing; withdraw bad feedback, then smsift retrain --resume"


def retrain(settings: RetrainSettings, progress: Progress | None = None) -> Summary:
    """Publish a better model, or say why the active one stays. A failure raises."""
    progress = progress or (lambda step, fraction: None)
    recipe = settings.recipe()
    base = read_corpus(settings.base_corpus, settings.encoding)
    must_pass = read_corpus(settings.must_pass, settings.encoding)
    catalog = read_catalog(settings)
    if catalog.suspended and settings.resume and not settings.dry_run:
        catalog = publishing.resume(settings)
    summary = Summary(model=catalog.active, root=catalog.root)
    if catalog.suspended and not settings.dry_run:
        return summary.kept("suspended", SUSPENDED)

    progress("reading feedback", 0.0)
    labels = gather(read_feedback(settings, catalog.withdrawn, summary.feedback))
    if labels.forgotten:
        summary.warnings.append(f"the {labels.forgotten:,} oldest templates are over the limit")
    if not labels.corpus:
        return summary.kept("no_feedback", f"{settings.topics.feedback} holds no usable label")
    root = load_model(settings, catalog, catalog.root)
    inputs = digest([labels.corpus, base], root.id, recipe)
    before = _provenance(catalog)
    if before and before.digest == inputs:
        return summary.kept("nothing_new", "the active model was made from these same labels")

    materials = Materials(
        labels=labels,
        root=root,
        active=load_model(settings, catalog, catalog.active),
        promoted=before.promoted if before else (),
        learned_until=before.feedback_end if before else 0,
        base=base,
        must_pass=must_pass,
        recent=sample_recent_ham(settings),
        recipe=recipe,
    )
    if objections := list(materials.objections()):
        return summary.refused(objections)
    candidate = materials.candidate(progress)
    summary.candidate, summary.checks = candidate.model.id, candidate.gate.checks
    summary.warnings += candidate.gate.warnings
    if candidate.model.id == materials.active.id:
        return summary.kept("nothing_new", "these labels give the active model again")
    if candidate.refusals:
        return summary.refused(candidate.refusals)
    if settings.dry_run:
        return summary.kept("dry_run", "the candidate passed the gate, and would be published")

    progress("publishing", 0.0)
    made_from = Provenance(
        digest=inputs, feedback_end=summary.feedback.end, promoted=candidate.promoted
    )
    try:
        catalog = publishing.publish_retrained(
            settings, candidate.model, seen=catalog, made_from=made_from
        )
    except publishing.SupersededError as error:
        summary.model = error.catalog.active
        if error.catalog.suspended:
            return summary.kept("suspended", SUSPENDED)
        return summary.kept("superseded", str(error))
    summary.outcome, summary.reason, summary.model = "published", "passed", catalog.active
    summary.detail = f"the candidate learned from {len(labels.corpus):,} labels and passed the gate"
    return summary


def _provenance(catalog: Catalog) -> Provenance | None:
    entry = catalog.entry(catalog.active)
    return entry.made_from if entry else None
