"""Real Apache Kafka in KRaft mode on loopback, run from the jars on Maven Central."""

import base64
import fcntl
import os
import random
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

KAFKA_VERSION = "4.1.1"
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>smsift</groupId><artifactId>test-broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>"""
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
# A short-lived broker shares its cores with the code under test, so it compiles little.
JVM_FLAGS = ["-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
# The heap and collector that Kafka's own start script asks for, with the JVM's full compiler.
STOCK_JVM_FLAGS = ["-Xmx1G", "-Xms1G", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20"]
START_SECONDS = 180


class KafkaUnavailable(Exception):
    """This machine lacks what it takes to run a broker."""


def kafka_jars():
    """Return the folder of the broker's jars, which the first call downloads."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "smsift"
    jars = cache / f"kafka-{KAFKA_VERSION}"
    for program in ["java"] if jars.exists() else ["java", "mvn"]:
        if not shutil.which(program):
            raise KafkaUnavailable(f"a local Kafka needs Java 17+ and Maven; {program} is missing")
    cache.mkdir(parents=True, exist_ok=True)
    with open(cache / "download.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not jars.exists():
            _download(jars)
    return jars


def _download(jars):
    with tempfile.TemporaryDirectory(dir=jars.parent) as scratch:
        Path(scratch, "pom.xml").write_text(POM)
        command = ["mvn", "-q", "-B", COPY_JARS, "-DoutputDirectory=jars"]
        maven = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if maven.returncode:
            raise KafkaUnavailable(f"Maven could not fetch Kafka:\n{maven.stdout}{maven.stderr}")
        Path(scratch, "jars").rename(jars)


def free_port():
    """Pick below the ephemeral range, so that no client takes the port of a broker that is down."""
    while True:
        port = random.SystemRandom().randrange(12000, 32000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


class Broker:
    """One JVM that is both broker and controller. It keeps its data and ports over a restart."""

    def __init__(self, node_id, directory, jars, jvm_flags):
        self.id = node_id
        self.port, self.controller_port = free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.directory = directory
        self.config = directory / "server.properties"
        self.log = directory / "server.log"
        self.process = None
        self._java = ["java", *jvm_flags, "-cp", f"{jars}/*"]

    def format(self, cluster_id, properties):
        self.directory.mkdir()
        self.config.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
        command = ["kafka.tools.StorageTool", "format", "-t", cluster_id, "-c", self.config]
        tool = subprocess.run([*self._java, *command], capture_output=True, text=True)
        if tool.returncode:
            raise RuntimeError(f"Kafka could not format its storage:\n{tool.stdout}{tool.stderr}")

    def start(self):
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                [*self._java, "kafka.Kafka", self.config],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def wait_ready(self):
        deadline = time.monotonic() + START_SECONDS
        with self.log.open(errors="replace") as log:
            log.seek(self._log_start)
            output = ""
            while "Kafka Server started" not in output:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Kafka did not start:\n{(output + log.read())[-3000:]}")
                time.sleep(0.2)
                output += log.read()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Cluster:
    """A context manager that runs `size` brokers, and removes them and their data afterwards."""

    def __init__(self, size=1, jvm_flags=JVM_FLAGS):
        jars = kafka_jars()
        self.directory = Path(tempfile.mkdtemp(prefix="smsift-kafka-"))
        self.brokers = [
            Broker(n, self.directory / str(n), jars, jvm_flags) for n in range(1, size + 1)
        ]
        self.address = ",".join(broker.address for broker in self.brokers)

    def listeners(self, broker):
        """Map each listener's name to its protocol, its port and the port that it advertises."""
        return {"PLAIN": ("PLAINTEXT", broker.port, broker.port)}

    def properties(self, broker):
        """Only sizes differ from a stock broker's settings: every timeout is Kafka's default."""
        listeners = self.listeners(broker)
        listeners["CONTROLLER"] = ("PLAINTEXT", broker.controller_port, broker.controller_port)

        def each_listener(pattern):
            return ",".join(pattern.format(name, *rest) for name, rest in listeners.items())

        replicas = min(3, len(self.brokers))
        in_sync = min(2, replicas)
        return {
            "node.id": broker.id,
            "process.roles": "broker,controller",
            "controller.quorum.voters": ",".join(
                f"{voter.id}@127.0.0.1:{voter.controller_port}" for voter in self.brokers
            ),
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAIN",
            "listener.security.protocol.map": each_listener("{0}:{1}"),
            "listeners": each_listener("{0}://127.0.0.1:{2}"),
            "advertised.listeners": each_listener("{0}://127.0.0.1:{3}"),
            "log.dirs": broker.directory / "data",
            "log.cleaner.dedupe.buffer.size": 8 << 20,
            "min.insync.replicas": in_sync,
            "num.io.threads": 4,
            "num.network.threads": 2,
            "offsets.topic.num.partitions": 3,
            "offsets.topic.replication.factor": replicas,
            "transaction.state.log.min.isr": in_sync,
            "transaction.state.log.num.partitions": 3,
            "transaction.state.log.replication.factor": replicas,
        }

    def __enter__(self):
        # Kafka's parser would read an id that starts with "-" as an option; hex text never does.
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().hex[:16].encode()).decode().rstrip("=")
        try:
            for broker in self.brokers:
                broker.format(cluster_id, self.properties(broker))
            for broker in self.brokers:
                broker.start()
            for broker in self.brokers:
                broker.wait_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        for broker in self.brokers:
            broker.kill()
        shutil.rmtree(self.directory, ignore_errors=True)


class QuickCluster(Cluster):
    """A cluster on which a new group forms at once, instead of waiting 3 s for more members."""

    def properties(self, broker):
        return super().properties(broker) | {"group.initial.rebalance.delay.ms": 0}
