import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.kafka import PATIENCE, produce, read_committed
from support.retraining import variant

from smsift import ModelError, cli
from smsift.kafka import publishing
from smsift.kafka.catalog import KEPT_MODELS, STARTER, Provenance
from smsift.kafka.model_topic import load_model, read_catalog
from smsift.kafka.transactions import FencedError, sole_writer, write

# Writes a whole change, and is killed where it would commit.
KILLED_PUBLISHER = """
import os, signal, sys
from smsift import Model
from smsift.kafka import publishing
from smsift.kafka.settings import KafkaSettings

def write_then_die(producer, topic, records, write=publishing.write):
    records = list(records)
    offsets = write(producer, topic, records)
    if any(key.startswith(sys.argv[4].encode()) for key, _ in records):
        os.kill(os.getpid(), signal.SIGKILL)
    return offsets

publishing.write = write_then_die
settings = KafkaSettings(brokers=sys.argv[1], prefix=sys.argv[2])
publishing.publish_by_hand(settings, Model.load(sys.argv[3]))
"""


def active(kafka):
    catalog = read_catalog(kafka)
    return load_model(kafka, catalog, catalog.active)


def models(kafka, *arguments):
    where = ["--brokers", kafka.brokers, "--prefix", kafka.prefix]
    return cli.main(["models", *map(str, arguments), *where])


def test_published_model_comes_back_byte_for_byte(kafka):
    model = variant(1)

    catalog = publishing.publish_by_hand(kafka, model)

    assert catalog.entry(model.id).chunks > 1
    assert active(kafka).to_bytes() == model.to_bytes()


def test_pruning_leaves_the_newest_models_and_their_root(kafka):
    root = variant("root")
    catalog = publishing.publish_by_hand(kafka, root)
    retrained = [variant(number) for number in range(KEPT_MODELS + 1)]
    for model in retrained:
        made_from = Provenance(digest="", feedback_end=0)
        catalog = publishing.publish_retrained(kafka, model, seen=catalog, made_from=made_from)

    # What compaction leaves: the last value of each key, unless that is a tombstone.
    last = {each.key(): each.value() for each in read_committed(kafka, kafka.topics.models)}
    left = {key.split(b"/")[1].decode() for key in last if b"/" in key and last[key] is not None}
    assert left == {model.id for model in [root, *retrained[1:]]}
    assert load_model(kafka, catalog, catalog.root).id == root.id


def test_model_is_found_on_a_mirror_with_other_offsets(kafka):
    model = variant(1)
    publishing.publish_by_hand(kafka, model)
    records = read_committed(kafka, kafka.topics.models)
    mirror = type(kafka)(brokers=kafka.brokers, models_topic=kafka.topics.feedback)

    copies = [{"key": each.key(), "value": each.value()} for each in records]
    produce(kafka, [{"key": b"older", "value": b"x"}, *copies], mirror.topics.models)

    assert active(mirror).id == model.id


@pytest.mark.parametrize("killed_after", ["chunk", "catalog"])
def test_publisher_killed_midway_leaves_the_old_model_and_blocks_nobody(
    kafka, tmp_path, killed_after
):
    old, lost, later = variant(1), variant(2), variant(3)
    publishing.publish_by_hand(kafka, old)
    lost.save(tmp_path / "lost")
    arguments = [kafka.brokers, kafka.prefix, tmp_path / "lost", killed_after]

    killed = subprocess.run([sys.executable, "-c", KILLED_PUBLISHER, *arguments], timeout=PATIENCE)

    assert killed.returncode == -9
    assert active(kafka).id == old.id
    catalog = publishing.publish_by_hand(kafka, later)
    assert [each.id for each in catalog.models] == [old.id, later.id]
    assert active(kafka).id == later.id


@pytest.mark.parametrize("written_before", [0, 1])
@pytest.mark.parametrize("written_after", [0, 5])
def test_writer_that_another_overtook_cannot_commit(kafka, written_before, written_after):
    model, topic = variant(1), kafka.topics.models

    with pytest.raises(FencedError), sole_writer(kafka, topic) as slow:
        write(slow, topic, [(b"chunk/slow/0", b"x")] * written_before)
        publishing.publish_by_hand(kafka, model)
        write(slow, topic, [(b"chunk/slow/1", b"x")] * written_after + [(b"catalog", b"stale")])

    assert active(kafka).id == model.id


def test_publishers_at_once_lose_no_change(kafka):
    three = [variant(number) for number in range(3)]

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda model: publishing.publish_by_hand(kafka, model), three))

    assert {each.id for each in read_catalog(kafka).models} == {model.id for model in three}
    assert active(kafka).id in {model.id for model in three}


def test_commands_publish_list_roll_back_and_activate(kafka, tmp_path, capsys):
    first, second = variant(1), variant(2)
    for model in (first, second):
        model.save(tmp_path / "model")
        assert models(kafka, "publish", tmp_path / "model") == 0

    assert models(kafka, "rollback") == models(kafka, "list") == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[-3].split()[:3] == [first.id, "active,", "root"]
    assert "suspended" in lines[-1]
    assert models(kafka, "activate", second.id[:6], "--json") == 0
    assert json.loads(capsys.readouterr().out)["active"] == second.id


def test_activating_an_older_model_suspends_the_job_that_would_undo_it(kafka):
    publishing.publish_by_hand(kafka, variant(1))

    assert publishing.activate(kafka, STARTER).suspended


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["rollback"], 1, "no earlier model"),
        (["activate", "ffff"], 2, "no stored model"),
        (["activate"], 2, "takes a model's id"),
        (["rollback", "ffff"], 2, "takes no id"),
        (["publish", __file__], 2, __file__),
    ],
)
def test_wrong_request_gets_one_line_and_changes_nothing(kafka, capsys, arguments, code, message):
    assert models(kafka, *arguments) == code

    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert read_catalog(kafka).revision == 0


def test_damaged_catalog_is_repaired_from_the_last_good_one(kafka):
    model = variant(1)
    publishing.publish_by_hand(kafka, model)
    produce(kafka, [{"key": b"catalog", "value": b"{"}], kafka.topics.models)

    publishing.activate(kafka, model.id)

    assert active(kafka).id == model.id


def test_catalog_of_a_later_release_is_never_overwritten(kafka):
    produce(kafka, [{"key": b"catalog", "value": b'{"format": 2}'}], kafka.topics.models)

    with pytest.raises(ModelError, match="upgrade smsift"):
        publishing.publish_by_hand(kafka, variant(1))
