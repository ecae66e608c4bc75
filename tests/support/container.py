"""Apache's own Kafka image, through testcontainers."""

from contextlib import contextmanager

from testcontainers.core.container import DockerContainer

from support.cluster import START_SECONDS, free_port
from support.kafka import wait_until


@contextmanager
def kafka_container(version):
    """Run one broker and yield its address."""
    port = free_port()
    container = DockerContainer(f"apache/kafka:{version}").with_bind_ports(port, port)
    address = f"{container.get_container_host_ip()}:{port}"
    container.with_envs(
        KAFKA_NODE_ID="1",
        KAFKA_PROCESS_ROLES="broker,controller",
        KAFKA_CONTROLLER_QUORUM_VOTERS="1@localhost:9093",
        KAFKA_CONTROLLER_LISTENER_NAMES="CONTROLLER",
        KAFKA_INTER_BROKER_LISTENER_NAME="INSIDE",
        KAFKA_LISTENERS=f"OUTSIDE://:{port},INSIDE://:9092,CONTROLLER://:9093",
        KAFKA_ADVERTISED_LISTENERS=f"OUTSIDE://{address},INSIDE://localhost:9092",
        KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=(
            "OUTSIDE:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT"
        ),
        KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS="0",
        KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR="1",
        KAFKA_TRANSACTION_STATE_LOG_MIN_ISR="1",
        KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR="1",
    )
    with container:
        wait_until(lambda: b"Kafka Server started" in container.get_logs()[0], START_SECONDS)
        yield address
