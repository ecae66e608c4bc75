"""docs/rollout.md, run as it is written."""

import csv
import json
import os
import random
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from support.kafka import (
    PATIENCE,
    client_config,
    produce,
    read_committed,
    sms,
    verdict_of,
    wait_until,
)

GUIDE = (Path(__file__).parents[2] / "docs" / "rollout.md").read_text(encoding="utf-8")

# Model-written, in Finnish, which the starter model does not know.
HAM = [
    ["Hei", "Hyvä asiakas,", "Muistutus:", "Tiedoksi:"],
    ["pakettisi on noudettavissa", "varauksesi on vahvistettu", "kirjasi on saapunut"],
    ["huomenna", "maanantaina", "tiistaina", "perjantaina"],
    ["kello {n}. Kiitos", "tunnuksella {n}. Tervetuloa"],
]
SPAM = [
    ["Onnittelut", "Mahtavaa", "Uskomatonta"],
    ["kasinon jättipotti odottaa", "ilmaiskierrokset kasinolla", "pikavoitot kasinolta"],
    ["pelaa heti", "lunasta rahat", "talleta nyt"],
    ["ja voita {n}", "ja tuplaa {n}"],
]


def traffic(parts, count, chance):
    return [
        " ".join(map(chance.choice, parts)).format(n=chance.randrange(10, 99)) for _ in range(count)
    ]


def blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


class Operator:
    """Types the guide's commands, with this test's own broker, topics and groups."""

    def __init__(self, settings, folder, cleanup):
        self.folder, self.cleanup = folder, cleanup
        self.variables = os.environ | {"SMSIFT_BROKERS": settings.brokers}
        own = re.sub(r"\bsms\.|smsift-(?=shadow)|my-(?=sender)", f"{settings.prefix}.", GUIDE)
        defaults = f'prefix = "{settings.prefix}"\ngroup = "{settings.group}"\n'
        (folder / "smsift.toml").write_text(defaults + "".join(blocks("toml", own)))
        self.commands = map(shlex.split, "".join(blocks("sh", own)).splitlines())

    def follow_until(self, last):
        """Run the commands up to `smsift LAST`. A worker is returned while it is running."""
        for program, *arguments in self.commands:
            if program == "export":
                self.variables.update(pair.split("=") for pair in arguments)
                continue
            if program == "unset":
                self.variables = {k: v for k, v in self.variables.items() if k not in arguments}
                continue
            log = self.folder / f"{arguments[0]}.log"
            with log.open("w") as output:
                process = subprocess.Popen(
                    [sys.executable, "-m", program, *arguments],
                    cwd=self.folder,
                    env=self.variables,
                    stdout=output,
                    stderr=output,
                )
            self.cleanup.enter_context(process)
            self.cleanup.callback(process.kill)
            if arguments[0] != "worker":
                assert process.wait(2 * PATIENCE) == 0, log.read_text()
            if arguments[0] == last:
                return process
        raise AssertionError(f"the guide does not run smsift {last} here")


def label(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert {row[header.index("senders")] for row in rows} == {"Acme"}
    labelled = [[*row[:-1], "spam" if "kasino" in row[0] else "ham"] for row in rows]
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *labelled])


def deliver_everything(settings, group):
    """Stand in for the gateway's sender: commit the end of the input, and stop."""
    sender = Consumer(client_config(settings, **{"group.id": group}))
    end = len(read_committed(settings, settings.topics.input))
    sender.commit(offsets=[TopicPartition(settings.topics.input, 0, end)], asynchronous=False)
    sender.close()


def texts_of(messages):
    return [json.loads(message.value())["text"] for message in messages]


def test_guide_takes_a_gateway_from_shadow_to_blocking_on_its_own_model(bare_kafka, tmp_path):
    kafka, chance = bare_kafka, random.Random(0)
    trial = f"{kafka.prefix}.shadow"
    admin = AdminClient(client_config(kafka))
    admin.create_topics([NewTopic(kafka.topics.input, 1)])[kafka.topics.input].result(PATIENCE)

    def send(texts):
        produce(kafka, [sms(text, **{"from": "Acme"}) for text in texts])

    send(["Hei"])
    with ExitStack() as cleanup:
        operator = Operator(kafka, tmp_path, cleanup)
        shadow = operator.follow_until("worker")
        # It starts at the latest offset, so only what comes once it is up reaches it.
        wait_until(lambda: send(["Hei"]) or read_committed(kafka, trial), interval=1)
        send(traffic(HAM, 300, chance) + traffic(SPAM, 100, chance))
        shadowed = read_committed(kafka, trial, at_least=401)
        assert all(verdict_of(message)["shadow"] for message in shadowed)
        assert sum(verdict_of(message)["verdict"] == "spam" for message in shadowed) < 50

        operator.follow_until("review")
        label(tmp_path / "review.csv")
        operator.follow_until("models")

        shadow.terminate()
        assert shadow.wait(PATIENCE) == 0
        deliver_everything(kafka, f"{kafka.prefix}.sender")
        ham, spam = traffic(HAM, 50, chance), traffic(SPAM, 50, chance)
        send(ham + spam)
        operator.follow_until("worker")

        assert texts_of(read_committed(kafka, kafka.topics.spam, at_least=50)) == spam
        assert texts_of(read_committed(kafka, kafka.topics.ham, at_least=50)) == ham
    assert next(operator.commands, None) is None
