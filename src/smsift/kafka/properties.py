"""Check the user's librdkafka properties, and keep their secrets out of sight."""

from collections.abc import Mapping
from pathlib import Path

from smsift.errors import InputError

SECRETS = (
    "sasl.username",
    "sasl.password",
    "sasl.oauthbearer.config",
    "sasl.oauthbearer.client.secret",
    "sasl.oauthbearer.client.credentials.client.secret",
    "sasl.oauthbearer.assertion.private.key.passphrase",
    "sasl.oauthbearer.assertion.private.key.pem",
    "ssl.key.password",
    "ssl.key.pem",
    "ssl.keystore.password",
)
MAX_SECRET_BYTES = 65536

# Each may be given only with one of these values, which is the one that smsift sets anyway.
FIXED = {
    "enable.auto.commit": ("false",),
    "auto.commit.enable": ("false",),
    "enable.auto.offset.store": ("false",),
    "auto.offset.reset": ("error",),
    "isolation.level": ("read_committed",),
    "enable.idempotence": ("true",),
    "acks": ("all", "-1"),
    "request.required.acks": ("all", "-1"),
    "allow.auto.create.topics": ("false",),
}
REFUSED = {
    "bootstrap.servers": "use --brokers",
    "metadata.broker.list": "use --brokers",
    "group.id": "use --group",
    "transactional.id": "each process makes its own, as two with one id stop each other",
    "enable.partition.eof": "smsift sets it where it is needed",
    "delivery.report.only.error": "smsift sets it where it is needed",
    "test.mock.num.brokers": "messages would go to a broker that keeps nothing; try smsift demo",
}


def checked(properties: Mapping[str, str]) -> dict[str, str]:
    """Refuse what would break delivery, and replace each `SECRET.file` by the file's content."""
    result = {}
    for given, value in properties.items():
        # librdkafka accepts its topic properties with this prefix too.
        name = given.strip().lower()
        bare = name.removeprefix("topic.")
        if bare in REFUSED:
            raise InputError(f"the Kafka property {name} cannot be set: {REFUSED[bare]}")
        if bare in FIXED and value.strip().lower() not in FIXED[bare]:
            raise InputError(
                f"the Kafka property {name} must be {FIXED[bare][0]}, "
                "or messages could be lost or sent twice; remove it"
            )
        secret = name.removesuffix(".file")
        if secret != name and secret in SECRETS:
            if secret in properties:
                raise InputError(f"the Kafka properties {secret} and {name} are both set; keep one")
            result[secret] = _read_secret(name, value)
        else:
            result[name] = value
    return result


def without_secrets(text: str, config: Mapping[str, object]) -> str:
    """Blank each secret of `config` in a message from the client."""
    for name in SECRETS:
        if name != "sasl.username" and config.get(name):
            text = text.replace(str(config[name]), "[secret]")
    return text


def _read_secret(name: str, path: str) -> str:
    # The path is never quoted: it may be the secret itself, put in the wrong place.
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_SECRET_BYTES + 1)
        secret = content.decode("utf-8-sig").rstrip("\r\n")
    except OSError as error:
        raise InputError(f"the file of {name} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"the file of {name} is not UTF-8 text") from None
    if not secret or len(content) > MAX_SECRET_BYTES:
        raise InputError(f"the file of {name} must hold 1 to {MAX_SECRET_BYTES} bytes")
    return secret
