"""A broker whose clients need TLS, a SCRAM password and an ACL for all that they do."""

import secrets
import subprocess

from confluent_kafka.admin import (
    AclBinding,
    AdminClient,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from support.cluster import QuickCluster, free_port
from support.kafka import PATIENCE

STORE_PASSWORD = "throwaway"


class SecuredCluster(QuickCluster):
    """`address` stays open to the test itself, as a superuser; `secure_address` is for smsift."""

    def __init__(self):
        super().__init__()
        self._port = free_port()
        self.secure_address = f"127.0.0.1:{self._port}"
        self.certificate = self.directory / "broker.pem"
        self._keystore = self.directory / "broker.p12"
        identity = ["-keyalg", "EC", "-dname", "CN=test", "-ext", "SAN=ip:127.0.0.1"]
        self._keytool("-genkeypair", *identity)
        self._keytool("-exportcert", "-rfc", "-file", self.certificate)

    def listeners(self, broker):
        return super().listeners(broker) | {"SECURE": ("SASL_SSL", self._port, self._port)}

    def properties(self, broker):
        return super().properties(broker) | {
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.secure.scram-sha-512.sasl.jaas.config": (
                "org.apache.kafka.common.security.scram.ScramLoginModule required;"
            ),
            "ssl.keystore.type": "PKCS12",
            "ssl.keystore.location": self._keystore,
            "ssl.keystore.password": STORE_PASSWORD,
        }

    def add_user(self, name, grants):
        """Allow each (resource type, name, pattern type, operation), and return the password."""
        admin = AdminClient({"bootstrap.servers": self.address})
        password = secrets.token_hex(12)
        scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        user = UserScramCredentialUpsertion(name, scram, password.encode())
        admin.alter_user_scram_credentials([user])[name].result(PATIENCE)
        bindings = [AclBinding(*on, f"User:{name}", "*", verb, "ALLOW") for *on, verb in grants]
        for future in admin.create_acls(bindings).values():
            future.result(PATIENCE)
        return password

    def _keytool(self, *arguments):
        store = ["-keystore", self._keystore, "-storepass", STORE_PASSWORD, "-alias", "broker"]
        subprocess.run(["keytool", *arguments, *store], check=True, capture_output=True)
