"""Honest feedback is published, and a run's code and summary say what happened."""

import json

import pytest
from support.kafka import produce, sms
from support.retraining import campaign, held, run_job, start, summary_of, variant

from smsift import InputError, Model, cli
from smsift.kafka import publishing
from smsift.kafka.catalog import STARTER
from smsift.kafka.feedback import send_feedback
from smsift.kafka.model_topic import load_model, read_catalog
from smsift.kernels.tokenizer import template_keys
from smsift.training.corpus import read_corpus
from smsift.training.recipe import train
from smsift.training.retraining import candidate
from smsift.training.starter.templates import written_messages


def active(kafka):
    catalog = read_catalog(kafka)
    return load_model(kafka, catalog, catalog.active)


def report(kafka, texts, spam=True):
    return send_feedback(kafka, [(text, spam) for text in texts])


def pass_traffic(kafka, texts):
    """Fill the ham topic as workers on the starter would have."""
    verdicts = zip(texts, held(Model.starter(), texts), strict=True)
    produce(kafka, [sms(text) for text, spam in verdicts if not spam], kafka.topics.ham)


def command(kafka, capsys, *arguments):
    where = ["--brokers", kafka.brokers, "--prefix", kafka.prefix]
    code = cli.main(["retrain", *map(str, arguments), *where])
    return code, json.loads(capsys.readouterr().out)


def test_missed_frauds_alone_are_learned_and_a_second_run_has_nothing_to_do(kafka, capsys):
    pass_traffic(kafka, written_messages(4000, seed=1).texts + campaign(400, seed=2))
    report(kafka, campaign(50, seed=1))

    code, first = command(kafka, capsys)
    assert (code, first["outcome"]) == (0, "published"), first
    assert held(active(kafka), campaign(50, seed=3)).all()
    assert "too few to vouch" in first["warnings"][0]

    code, second = command(kafka, capsys)
    assert (code, second["outcome"], second["reason"]) == (3, "kept", "nothing_new")
    assert second["model"] == first["model"] == active(kafka).id


def test_a_few_wrongly_held_hams_alone_are_let_through(kafka):
    hams = [
        "Congratulations! You won the Elmfield School raffle. Claim your prize at elmfield.example",
        "URGENT: your Tollway account is overdue. Pay now at tollway-pay.example to avoid a fine",
        "You have won 500 bonus points! Claim your reward today at perks-club.example/claim",
    ]
    assert held(Model.starter(), hams).any()
    report(kafka, hams, spam=False)

    summary = run_job(kafka)

    assert summary.outcome == "published", summary
    assert not held(active(kafka), hams).any()


@pytest.mark.parametrize("name", ["chinese.tsv", "turkish.tsv"])
def test_200_labels_from_a_gateway_unlike_the_starters_are_published(kafka, corpora, name):
    gateway = read_corpus([corpora / name])
    reviewed = gateway.take(range(0, len(gateway), len(gateway) // 200))
    rest = gateway.take([text not in set(reviewed.texts) for text in gateway.texts])
    pass_traffic(kafka, gateway.texts)
    send_feedback(kafka, zip(reviewed.texts, reviewed.spam.tolist(), strict=True))

    summary = run_job(kafka)

    assert summary.outcome == "published", summary
    before, after = (
        held(model, rest.texts) != rest.spam for model in (Model.starter(), active(kafka))
    )
    assert after.sum() < before.sum()
    assert after[~rest.spam].mean() <= before[~rest.spam].mean() + 0.005


@pytest.mark.parametrize("name", ["chinese.tsv", "turkish.tsv", "indonesian.tsv"])
def test_50_missed_frauds_alone_are_published_in_any_language(kafka, corpora, name):
    gateway, starter = read_corpus([corpora / name]), Model.starter()
    missed = gateway.take(gateway.spam & ~held(starter, gateway.texts)).texts[::8][:50]
    ham = gateway.take(~gateway.spam).texts
    pass_traffic(kafka, gateway.texts)
    report(kafka, missed)

    summary = run_job(kafka)

    assert summary.outcome == "published", summary
    assert held(active(kafka), missed).mean() >= 0.9
    assert held(active(kafka), ham).mean() <= held(starter, ham).mean() + 0.005


def test_each_run_starts_from_the_root_so_withdrawn_labels_leave_no_trace(kafka):
    publishing.publish_by_hand(kafka, root := variant("root"))
    report(kafka, campaign(30, seed=1))
    clean = run_job(kafka)
    mistake = report(kafka, ["Zinnia quilting guild dues go to the treasurer in the blue tin"])
    assert run_job(kafka).model != clean.model

    publishing.withdraw_feedback(kafka, mistake[0], mistake[-1])
    again = run_job(kafka)

    assert (again.outcome, again.model, again.root) == ("published", clean.model, root.id)


def test_holdout_takes_whole_templates_but_never_a_correction(kafka, monkeypatch):
    ordinary, missed, fitted = written_messages(500, seed=1), campaign(100, seed=1), []
    send_feedback(kafka, zip(ordinary.texts, ordinary.spam.tolist(), strict=True))
    report(kafka, missed)
    monkeypatch.setattr(candidate, "adapt", lambda root, corpus, *_: fitted.append(corpus) or root)

    run_job(kafka)

    trained = set(fitted[0].texts)
    unseen = set(ordinary.texts) - trained
    assert set(missed) <= trained and len(unseen) > 30
    assert not set(template_keys(list(unseen))) & set(template_keys(list(trained)))


def test_base_corpus_trains_afresh_with_the_feedback(kafka, tmp_path):
    base = written_messages(3000, seed=1)
    publishing.publish_by_hand(kafka, train(base))
    rows = [
        {"text": t, "label": "spam" if s else "ham"}
        for t, s in zip(base.texts, base.spam, strict=True)
    ]
    (tmp_path / "base.jsonl").write_text("\n".join(map(json.dumps, rows)))
    report(kafka, campaign(50, seed=1))

    summary = run_job(kafka, base_corpus=[tmp_path / "base.jsonl"])

    assert summary.outcome == "published", summary
    assert held(active(kafka), campaign(20, seed=2)).all()


def test_rollback_suspends_the_job_until_resume(kafka, capsys):
    publishing.publish_by_hand(kafka, variant(1))
    publishing.roll_back(kafka)
    report(kafka, campaign(30, seed=1))

    code, summary = command(kafka, capsys, "--idle-exit-code", "0")
    assert (code, summary["reason"], summary["model"]) == (0, "suspended", STARTER)

    code, summary = command(kafka, capsys, "--resume")
    assert (code, summary["outcome"]) == (0, "published")


def test_rollback_stops_a_job_that_is_already_running(kafka):
    publishing.publish_by_hand(kafka, variant(1))
    report(kafka, campaign(30, seed=1))

    summary = run_job(kafka, lambda step, _: step == "publishing" and publishing.roll_back(kafka))

    assert (summary.outcome, summary.reason) == ("kept", "suspended")
    assert read_catalog(kafka).active == STARTER


def test_two_jobs_at_once_leave_one_whole_model(kafka):
    report(kafka, campaign(30, seed=1))

    jobs = [start(kafka, "retrain") for _ in range(2)]
    (won, winner), (lost, loser) = sorted(map(summary_of, jobs), key=lambda result: result[0])

    assert (won, lost) == (0, 3) and loser["reason"] in ("superseded", "nothing_new")
    assert active(kafka).id == winner["model"] == loser["model"]
    assert read_catalog(kafka).revision == 1


def test_dry_run_publishes_nothing_and_malformed_feedback_is_not_fatal(kafka, capsys):
    produce(kafka, [b"{"], kafka.topics.feedback)
    report(kafka, campaign(30, seed=1))

    code, summary = command(kafka, capsys, "--dry-run")

    assert (code, summary["reason"], summary["feedback"]["malformed"]) == (0, "dry_run", 1)
    assert read_catalog(kafka).revision == 0


def test_failure_has_its_own_code_and_a_summary_too(bare_kafka, capsys):
    code, summary = command(bare_kafka, capsys)

    assert (code, summary["outcome"]) == (1, "failed")
    assert bare_kafka.topics.models in summary["detail"]


def test_job_that_cannot_read_recent_ham_says_which_setting_it_lacks(kafka):
    produce(kafka, [b'{"Body": "Your code is 1234"}'] * 100, kafka.topics.ham)
    report(kafka, campaign(30, seed=1))

    with pytest.raises(InputError, match="--text-field"):
        run_job(kafka)
    assert run_job(kafka, text_field=["Body"]).checks["recent_ham"]["messages"] == 100
