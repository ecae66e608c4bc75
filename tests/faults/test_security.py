"""TLS, SASL/SCRAM and the least ACLs of docs/security.md, against a real broker."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from support.kafka import Worker, flags, produce, read_committed, sms

from faults.secured import SecuredCluster
from smsift.kafka.settings import KafkaSettings
from smsift.kafka.topics import create_topics
from smsift.kernels.model import Model

CODE = "Acme: 482913 is your login code. Do not share it."
SCAM = "You won $900! prize.example/?code=482913"


def topics(names, *operations):
    return [("TOPIC", f"sms.{n}", "LITERAL", each) for n in names.split() for each in operations]


GRANTS = {
    "worker": [
        *topics("outbound models", "READ", "DESCRIBE_CONFIGS"),
        *topics("ham spam dead", "WRITE", "DESCRIBE_CONFIGS"),
        ("GROUP", "smsift", "LITERAL", "READ"),
        ("TRANSACTIONAL_ID", "smsift-worker-", "PREFIXED", "WRITE"),
    ],
    "job": [
        *topics("ham feedback", "READ"),
        *topics("models", "READ", "WRITE", "DESCRIBE_CONFIGS"),
        ("TRANSACTIONAL_ID", "smsift-sms.models", "LITERAL", "WRITE"),
    ],
    "releaser": [
        *topics("spam", "READ"),
        *topics("ham", "WRITE"),
        *topics("ham spam dead", "DESCRIBE", "DESCRIBE_CONFIGS"),
        *topics("spam.released", "CREATE", "READ", "WRITE", "DESCRIBE_CONFIGS"),
        ("TRANSACTIONAL_ID", "smsift-sms.spam.released", "LITERAL", "WRITE"),
    ],
}


class Site:
    def __init__(self, cluster):
        self.cluster = cluster
        self.open = KafkaSettings(brokers=cluster.address)
        create_topics(self.open, partitions=1)
        self.passwords = {user: cluster.add_user(user, GRANTS[user]) for user in GRANTS}

    def settings(self, user, trusting=True):
        login = {"security.protocol": "SASL_SSL", "sasl.mechanism": "SCRAM-SHA-512"}
        login |= {"ssl.ca.location": str(self.cluster.certificate)} if trusting else {}
        login |= {"sasl.username": user}
        return replace(self.open, brokers=self.cluster.secure_address, kafka=login)

    def run(self, user, *command, password=None, trusting=True):
        """Return the exit code and the output, which must show no password and no traceback."""
        password = password or self.passwords[user]
        process = subprocess.run(
            [sys.executable, "-m", "smsift", *command, *flags(self.settings(user, trusting))],
            env=os.environ | {"SMSIFT_KAFKA_SASL_PASSWORD": password},
            capture_output=True,
            text=True,
        )
        output = process.stdout + process.stderr
        assert password not in output and "Traceback" not in output
        return process.returncode, output


@pytest.fixture(scope="module")
def site(local_kafka):
    with SecuredCluster() as cluster:
        yield Site(cluster)


def test_messages_are_filtered_and_released_over_tls_with_the_least_acls(site, tmp_path):
    secret = tmp_path / "password"
    secret.write_text(site.passwords["worker"] + "\n")
    environment = os.environ | {"SMSIFT_KAFKA_SASL_PASSWORD_FILE": str(secret)}
    produce(site.open, [{"key": b"+15550100", "value": v} for v in (sms(CODE), sms(SCAM), b"{")])

    with Worker(site.settings("worker"), "--log-level", "debug", env=environment) as worker:
        for topic in ("sms.ham", "sms.spam", "sms.dead"):
            assert len(read_committed(site.open, topic, at_least=1)) == 1
        assert worker.stop() == 0
    code, output = site.run("releaser", "release", "--all")

    assert not any(each in worker.output for each in (site.passwords["worker"], "login", "5550100"))
    assert code == 0, output
    assert read_committed(site.open, "sms.ham", at_least=2)[1].value() == sms(SCAM)


def test_only_the_job_may_write_models(site, tmp_path):
    path = tmp_path / "model.smsift"
    Model.starter().save(path)

    refused, complaint = site.run("worker", "models", "publish", path)
    nothing = read_committed(site.open, "sms.models")
    published, output = site.run("job", "models", "publish", path)

    assert refused == 1 and "authorization failed" in complaint.lower() and not nothing
    assert published == 0, output
    assert read_committed(site.open, "sms.models", at_least=1)


def test_job_trains_and_judges_a_candidate_with_its_least_acls(site):
    produce(site.open, [sms(CODE, label="ham"), sms(SCAM, label="spam")], "sms.feedback")

    _, output = site.run("job", "retrain")

    summary = json.loads(output.partition("\n")[0])
    assert summary["feedback"]["records"] == 2 and summary["checks"], output


@pytest.mark.parametrize("command", ["worker", "check"])
def test_wrong_password_is_named_but_not_shown(site, command):
    code, output = site.run("worker", command, password="correct-horse-battery")

    assert code == 1 and "authentication" in output.lower()


def test_broker_with_an_unknown_certificate_is_refused(site):
    code, output = site.run("worker", "worker", trusting=False)

    assert code == 1 and "certificate" in output
