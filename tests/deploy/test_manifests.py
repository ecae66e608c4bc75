import importlib
import os
import re
import shlex

import pytest

from deploy import manifests
from deploy.manifests import compose_services, documents, from_compose, from_kubernetes, pod
from smsift import cli
from smsift.worker.service import STOP_SECONDS

CONTAINERS = {
    "compose topics": from_compose("topics"),
    "compose worker": from_compose("worker"),
    "compose retrain": from_compose("retrain"),
    "kubernetes worker": from_kubernetes("worker"),
    "kubernetes retrain": from_kubernetes("retrain"),
    "crontab": manifests.from_crontab(),
}


@pytest.fixture
def options_of(monkeypatch):
    """Give a container's smsift command to the command line, and return what it would run with."""

    def parse(container):
        def mounted(text):
            return text.replace("/etc/smsift", str(container.settings))

        script = container.command[-1] if container.command[0] == "sh" else None
        line = re.search(r"smsift ([\w /.-]+?)(;| 2>|$)", script or shlex.join(container.command))
        arguments = [mounted(word) for word in line[1].split()]
        parsed = []
        command = importlib.import_module(f"smsift.commands.{arguments[0]}")
        with monkeypatch.context() as patch:
            patch.setattr(command, "run", lambda options: parsed.append(options) or 0)
            for name, value in container.environment.items():
                patch.setitem(os.environ, name, mounted(value))
            assert cli.main(arguments) == 0
        return parsed[0]

    return parse


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_command_parses_and_is_told_where_kafka_is(name, options_of):
    assert options_of(CONTAINERS[name]).brokers.startswith("kafka:")


def test_compose_workers_use_a_listener_that_the_broker_advertises(options_of):
    advertised = compose_services()["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]

    assert f"INSIDE://{options_of(from_compose('worker')).brokers}" in advertised.split(",")


def test_probes_and_scrapes_go_where_the_worker_listens(options_of):
    options = options_of(from_kubernetes("worker"))
    (port,) = pod("worker")["containers"][0]["ports"]
    (job,) = documents("prometheus/prometheus.yml")[0]["scrape_configs"]

    assert options.metrics_host == "0.0.0.0"
    assert options.metrics_port == port["containerPort"] == job["dns_sd_configs"][0]["port"]


def test_keda_watches_the_workers_own_brokers_group_and_topic(options_of):
    worker = from_kubernetes("worker")
    options = options_of(worker)
    trigger = documents("kubernetes/keda/scaling.yaml")[0]["spec"]["triggers"][0]["metadata"]

    keys = ["bootstrapServersFromEnv", "consumerGroupFromEnv", "topicFromEnv"]
    watched = [worker.environment[trigger[key]] for key in keys]

    assert watched == [options.brokers, options.group, options.topics.input]


def test_a_worker_gives_up_stopping_before_it_is_killed():
    compose_grace = int(compose_services()["worker"]["stop_grace_period"].removesuffix("s"))

    assert min(compose_grace, pod("worker")["terminationGracePeriodSeconds"]) > STOP_SECONDS


def test_compose_publishes_ports_on_loopback_only():
    ports = [port for service in compose_services().values() for port in service.get("ports", [])]

    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}


def test_every_file_that_compose_mounts_exists():
    mounts = [mount for each in compose_services().values() for mount in each["volumes"]]
    paths = [manifests.DEPLOY / mount.split(":")[0] for mount in mounts if mount.startswith(".")]

    assert paths and [path for path in paths if not path.exists()] == []
