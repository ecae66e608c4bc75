"""The Compose file's services on loopback: its broker, its containers and its Prometheus."""

import http.client
import json
import signal
import subprocess
from contextlib import suppress
from urllib.parse import urlencode

import pytest
import yaml
from confluent_kafka.admin import AclBinding, AdminClient
from support.cluster import Cluster, free_port
from support.kafka import wait_until

from deploy.image import Process
from deploy.manifests import DEPLOY, compose_services, documents, from_compose

HAM = "Acme: 482913 is your login code. Do not share it."
SPAM = "You won $900! prize.example/?code=482913"
MISSED = [f"Reminder {n}: renew your zorblat membership at the front desk" for n in range(20)]


def get(port, path):
    """Return the status and body of a local server's answer, or None and the error."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", path)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    except OSError as error:
        return None, str(error)
    finally:
        connection.close()


class ComposeKafka(Cluster):
    """A broker with the Compose file's settings, but for its addresses and its folder."""

    def properties(self, broker):
        addresses = {9092: free_port(), 19092: broker.port, 19093: broker.controller_port}
        properties = {}
        for name, value in compose_services()["kafka"]["environment"].items():
            for host in ("kafka", "127.0.0.1", ""):
                for port, local in addresses.items():
                    for lead in ("//", "@"):
                        value = value.replace(f"{lead}{host}:{port}", f"{lead}localhost:{local}")
            key = name.removeprefix("KAFKA_").lower().replace("_", ".")
            properties[key] = value.replace("localhost", "127.0.0.1")
        return properties | {
            "log.dirs": broker.directory / "data",
            # For deny_writes.
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found": "true",
        }

    def deny_writes(self, topic):
        admin = AdminClient({"bootstrap.servers": self.address, "log_level": 0})
        for rule in (("ALL", "ALLOW"), ("WRITE", "DENY")):
            binding = AclBinding("TOPIC", topic, "LITERAL", "User:*", "*", *rule)
            admin.create_acls([binding])[binding].result(60)


class Stack:
    """Starts containers. They get this test's broker, topics and group, and a port on loopback."""

    def __init__(self, image, kafka):
        self.kafka = kafka
        self._image = image
        self._processes = []

    def start(self, container, **settings):
        place = {"brokers": self.kafka.brokers, "group": self.kafka.group}
        place |= {"prefix": self.kafka.prefix, "input_topic": self.kafka.topics.input}
        place |= {"metrics_host": "127.0.0.1"} | settings
        variables = {f"SMSIFT_{name.upper()}": str(value) for name, value in place.items()}
        container = container._replace(environment=container.environment | variables)
        self._processes.append(Process(self._image, container))
        return self._processes[-1]

    def smsift(self, *arguments, settings=None):
        """Run a command as `docker compose run topics` would, and return its output."""
        container = from_compose("topics")
        folder = settings or container.settings
        process = self.start(container._replace(command=["smsift", *arguments], settings=folder))
        assert process.wait() == 0, process.output
        return process.output

    def report_missed_spam(self, settings):
        """Give the next retraining something to learn, by way of the folder `settings`."""
        (settings / "labels.tsv").write_text("".join(f"spam\t{text}\n" for text in MISSED))
        self.smsift("feedback", "/etc/smsift/labels.tsv", settings=settings)

    def worker(self, container=None, port=None, **settings):
        """Start a worker, and wait until it is ready."""
        port = port or free_port()
        worker = self.start(container or from_compose("worker"), metrics_port=port, **settings)
        worker.port = port
        wait_until(lambda: get(port, "/readyz")[0] == 200)
        return worker

    def close(self):
        for process in self._processes:
            process.signal(signal.SIGKILL)
            process.wait()
            print(process.output[-2000:])


class Prometheus:
    """Scrapes these ports each second, where Compose's would ask DNS, and runs the real rules."""

    def __init__(self, folder, ports):
        (config,) = documents("prometheus/prometheus.yml")
        (job,) = config["scrape_configs"]
        del job["dns_sd_configs"]
        job["static_configs"] = [{"targets": [f"127.0.0.1:{port}" for port in ports]}]
        config["global"] = dict.fromkeys(config["global"], "1s")
        config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        self._port = free_port()
        command = ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        command += [f"--web.listen-address=127.0.0.1:{self._port}", "--log.level=error"]
        self._process = subprocess.Popen(command, cwd=folder)

    def wait_for_scrapes(self):
        """Wait for two of each target, as a counter's rise is seen only from its first sample."""
        wait_until(lambda: get(self._port, "/-/ready")[0] == 200)
        wait_until(lambda: self.query("min(sum_over_time(up[1m])) > 1"), interval=0.5)

    def query(self, expression):
        return self._ask("query", query=expression)["result"]

    def active_alerts(self):
        """Name those that are pending or firing. The rule tests cover how long each must pend."""
        return {alert["labels"]["alertname"] for alert in self._ask("alerts")["alerts"]}

    def wait_for_alerts(self, *names):
        """Wait until exactly these are active."""
        with suppress(TimeoutError):
            return wait_until(lambda: self.active_alerts() == set(names), interval=0.5)
        pytest.fail(f"expected {sorted(names)}, and found {sorted(self.active_alerts())}")

    def close(self):
        self._process.kill()
        self._process.wait()

    def _ask(self, endpoint, **parameters):
        status, body = get(self._port, f"/api/v1/{endpoint}?{urlencode(parameters)}")
        assert status == 200, body
        return json.loads(body)["data"]
