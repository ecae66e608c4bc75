"""Three brokers with access control. Workers reach them through a proxy, the tests directly."""

from confluent_kafka import KafkaException
from confluent_kafka.admin import AclBinding, AclBindingFilter, AdminClient
from support.cluster import Cluster, free_port
from support.kafka import PATIENCE, wait_until

from faults.network import Network

REQUEST_SECONDS = 5
# Brokers and tests are superusers. Workers log in, so that a rule can deny them.
WORKER_LOGIN = {
    "security.protocol": "SASL_PLAINTEXT",
    "sasl.mechanism": "PLAIN",
    "sasl.username": "worker",
    "sasl.password": "throwaway",
}
# For the short run, which cannot wait a stock broker's 45 s for each dead member.
SHORT_TIMEOUTS = {
    "broker.heartbeat.interval.ms": 1000,
    "broker.session.timeout.ms": 5000,
    "group.consumer.heartbeat.interval.ms": 1000,
    "group.consumer.min.heartbeat.interval.ms": 1000,
    "group.consumer.min.session.timeout.ms": 6000,
    "group.consumer.session.timeout.ms": 6000,
    "group.initial.rebalance.delay.ms": 0,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
}


class Testbed(Cluster):
    def __init__(self, stock_timeouts, size=3):
        super().__init__(size)
        self._timeouts = {} if stock_timeouts else SHORT_TIMEOUTS
        self._proxied = {broker: (free_port(), free_port()) for broker in self.brokers}
        self.network = Network({front: back for back, front in self._proxied.values()})
        self.proxy_address = ",".join(f"127.0.0.1:{port}" for _, port in self._proxied.values())

    def listeners(self, broker):
        return super().listeners(broker) | {"PROXIED": ("SASL_PLAINTEXT", *self._proxied[broker])}

    def properties(self, broker):
        access = {
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found": "true",
            "super.users": "User:ANONYMOUS",
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.proxied.plain.sasl.jaas.config": (
                "org.apache.kafka.common.security.plain.PlainLoginModule required "
                'user_worker="throwaway";'
            ),
        }
        return super().properties(broker) | access | self._timeouts

    def __enter__(self):
        self.network.__enter__()
        super().__enter__()
        self.admin = AdminClient({"bootstrap.servers": self.address, "log_level": 0})
        return self

    def __exit__(self, *exception):
        self.network.__exit__()
        super().__exit__()

    def coordinator(self, log, name):
        """Find a group's or a transactional id's broker, from Java's hash of its name.

        The client's own way, `describe_consumer_groups`, can abort the process when a broker dies.
        """
        code = 0
        for character in name:
            code = (31 * code + ord(character)) & 0xFFFFFFFF
        signed = code - (code >> 31 << 32)
        partitions = self.admin.list_topics(log, PATIENCE).topics[log].partitions
        return self.brokers[partitions[abs(signed) % len(partitions)].leader - 1]

    def in_sync(self):
        try:
            topics = self.admin.list_topics(timeout=REQUEST_SECONDS).topics.values()
        except KafkaException:
            return False
        return all(len(each.isrs) == 3 for topic in topics for each in topic.partitions.values())

    def deny_writes(self, topic):
        # A topic with any rule at all is closed to whatever no rule allows.
        for rule in (("ALL", "ALLOW"), ("WRITE", "DENY")):
            binding = AclBinding("TOPIC", topic, "LITERAL", "User:*", "*", *rule)
            self._insist(self.admin.create_acls, [binding])

    def allow_writes(self, topic):
        denial = AclBindingFilter("TOPIC", topic, "LITERAL", None, None, "WRITE", "DENY")
        self._insist(self.admin.delete_acls, [denial])

    def _insist(self, request, argument):
        """Repeat an admin request until it is answered: its broker may just have been killed."""

        def answered():
            try:
                (future,) = request(argument, request_timeout=REQUEST_SECONDS).values()
                return [future.result()]
            except KafkaException:
                return None

        return wait_until(answered, interval=0.5)[0]
