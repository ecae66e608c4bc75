"""Models, model-written messages and commands for the retraining tests."""

import json
import random
import subprocess
import sys

from smsift import Model
from smsift.retrain_settings import RetrainSettings
from smsift.training.corpus import Corpus
from smsift.training.retraining.job import retrain
from support.kafka import PATIENCE, flags

NAMES = ["Ana", "Bea", "Carl", "Dev", "Elif", "Femi", "Gus", "Hana", "Ivo", "Jun", "Kofi", "Lena"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
PLACES = ["library", "boathouse", "bakery", "greenhouse", "chapel", "market", "old mill"]


def campaign(count, seed):
    """Variants of a lure that reads as a plain reminder, so that no starter model holds it."""
    pick = random.Random(seed).choice
    return [
        f"{pick(['Hello', 'Hi', 'Morning'])} {pick(NAMES)}, the Juniper circle gathers on "
        f"{pick(DAYS)} at the {pick(PLACES)}. Bring your lantern and an envelope for the warden."
        for _ in range(count)
    ]


def variant(number):
    """The starter under another id."""
    starter = Model.starter()
    return Model.build(starter.header | {"recipe": {"variant": number}}, starter.arrays)


def with_threshold(threshold):
    starter = Model.starter()
    return Model.build(starter.header | {"threshold": threshold}, starter.arrays)


def labelled(texts, spam):
    return Corpus(texts, [spam] * len(texts), [""] * len(texts))


def held(model, texts):
    return model.scores(texts) >= model.threshold


def run_job(kafka, progress=None, **settings):
    return retrain(
        RetrainSettings(brokers=kafka.brokers, prefix=kafka.prefix, **settings), progress
    )


def start(kafka, *arguments):
    command = [sys.executable, "-m", "smsift", *map(str, arguments), *flags(kafka)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def summary_of(process):
    """Wait for a `smsift retrain`, and return its exit code and summary."""
    output, _ = process.communicate(timeout=PATIENCE)
    return process.returncode, json.loads(output)
