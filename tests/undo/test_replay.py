import json

from support.kafka import Worker, limit_size, produce, read_committed, sms, verdict_of
from support.offsets import wait_until_consumed, wait_until_decided

CODE = "Acme: 482913 is your login code. Do not share it."
SCAM = "You won $900! prize.example/?code=482913"


def body(text):
    return json.dumps({"Body": text}).encode()


def run_worker(kafka, values):
    """The first record is one that the worker can read, so that it takes its settings for right."""
    produce(kafka, [{"value": value, "partition": 1} for value in [sms(CODE), *values]])
    with Worker(kafka) as worker:
        wait_until_consumed(kafka)
        worker.stop()
    wait_until_decided(kafka)


def values(kafka, route):
    return [each.value() for each in read_committed(kafka, getattr(kafka.topics, route))]


def test_dead_letters_go_to_their_verdicts_once_after_the_setting_is_fixed(kafka, smsift):
    run_worker(kafka, [body(CODE), b"{", body(SCAM)])

    unfixed = smsift("replay")
    rehearsal = smsift("replay", "--text-field", "Body", "--dry-run")
    other_cause = smsift("replay", "--text-field", "Body", "--cause", "invalid_json")
    expired = smsift("replay", "--text-field", "Body", "--max-age", "0s")
    fixed = smsift("replay", "--text-field", "Body")
    again = smsift("replay", "--text-field", "Body", "--cause", "no_text_field")

    assert "Skipped 2: still no_text_field." in unfixed
    assert all("Sent nothing" in each for each in (unfixed, other_cause, expired, again))
    assert f"Would send 1 to {kafka.topics.ham} and 1 to {kafka.topics.spam}" in rehearsal
    assert "Skipped 1: still invalid_json." in fixed
    assert values(kafka, "ham") == [sms(CODE), body(CODE)]
    (held,) = read_committed(kafka, kafka.topics.spam)
    assert (held.value(), held.partition()) == (body(SCAM), 1)
    assert verdict_of(held).items() >= {"verdict": "spam", "replayed": "1:2"}.items()
    assert len(values(kafka, "dead")) == 3


def test_large_record_stays_dead_until_the_output_can_take_it(kafka, smsift):
    large, too_large_to_keep = (sms(CODE, padding="x" * size) for size in (20_000, 60_000))
    limit_size(kafka, kafka.topics.ham, 10_000)
    limit_size(kafka, kafka.topics.dead, 50_000)
    run_worker(kafka, [large, too_large_to_keep])

    before = smsift("replay")
    limit_size(kafka, kafka.topics.ham, 100_000)
    after = smsift("replay")

    assert "Skipped 1: still record_too_large." in before
    assert "Skipped 1: not kept whole." in after
    assert values(kafka, "ham") == [sms(CODE), large]
    assert values(kafka, "dead") == [large, None]


def test_unknown_cause_is_refused_with_the_known_ones(smsift):
    assert "invalid_json" in smsift("replay", "--cause", "bad-json", exit_code=2)
