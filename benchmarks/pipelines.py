"""The peers of the worker, each exactly once. Run as a script, which imports nothing of smsift:

python pipelines.py copy|fasttext|quix BROKERS GROUP INPUT HAM SPAM [MODEL]
"""

import signal
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
from confluent_kafka import Consumer, Producer

# The same client settings, batch and transaction length as the worker's.
CONSUMER = {
    "fetch.queue.backoff.ms": 10,
    "queued.min.messages": 30_000,
    "queued.max.messages.kbytes": 16_384,
    "fetch.max.bytes": 2**20,
    "socket.nagle.disable": True,
}
PRODUCER = {"linger.ms": 20, "retry.backoff.ms": 2, "socket.nagle.disable": True}
BATCH = 1000
TRANSACTION_SECONDS = 0.1
FIXED_HEADER = b'{"verdict":"ham","score":0.0012,"model":"0123456789abcdef"}'
SPAM_LABEL = "__label__spam"

Step = Callable[[list[Any], Callable[..., None]], None]


class Places(NamedTuple):
    brokers: str
    group: str
    source: str
    ham: str
    spam: str
    model: str = ""


class Sms(msgspec.Struct, gc=False):
    text: str


def copy(places: Places) -> None:
    ham, added = places.ham, [("smsift", FIXED_HEADER)]

    def step(batch: list[Any], produce: Callable[..., None]) -> None:
        for m in batch:
            headers = m.headers()
            headers = headers + added if headers else added
            produce(ham, m.value(), m.key(), m.partition(), None, None, m.timestamp()[1], headers)

    _transact(places, step)


def fasttext_loop(places: Places) -> None:
    import fasttext

    predict = fasttext.load_model(places.model).predict
    decode = msgspec.json.Decoder(Sms).decode
    ham, spam = (places.ham, b"ham"), (places.spam, b"spam")

    def step(batch: list[Any], produce: Callable[..., None]) -> None:
        labels, scores = predict([decode(m.value()).text.replace("\n", " ") for m in batch])
        for m, label, score in zip(batch, labels, scores, strict=True):
            topic, verdict = spam if label[0] == SPAM_LABEL else ham
            headers = m.headers() or []
            headers.append(("smsift", b'{"verdict":"%b","score":%.4f}' % (verdict, score[0])))
            produce(topic, m.value(), m.key(), m.partition(), None, None, m.timestamp()[1], headers)

    _transact(places, step)


def quix(places: Places) -> None:
    import fasttext
    from quixstreams import Application

    # The binding's own call: the wrapper for one text fails under numpy 2, and is slower.
    predict = fasttext.load_model(places.model).f.predict
    decode = msgspec.json.Decoder(Sms).decode
    app = Application(
        broker_address=places.brokers,
        consumer_group=places.group,
        auto_offset_reset="earliest",
        processing_guarantee="exactly-once",
        commit_interval=TRANSACTION_SECONDS,
        consumer_extra_config=CONSUMER,
        producer_extra_config=PRODUCER,
        auto_create_topics=False,
        state_dir=f"{tempfile.gettempdir()}/smsift-quix",
        loglevel="WARNING",
    )
    source = app.topic(places.source, value_deserializer="bytes")
    ham, spam = (app.topic(name, value_serializer="bytes") for name in (places.ham, places.spam))

    def judge(value: bytes, _key: Any, _timestamp: int, headers: Any) -> list[tuple[str, bytes]]:
        text = decode(value).text.replace("\n", " ")
        ((score, label),) = predict(text + "\n", 1, 0.0, "strict")
        verdict = b"spam" if label == SPAM_LABEL else b"ham"
        return [*(headers or ()), ("smsift", b'{"verdict":"%b","score":%.4f}' % (verdict, score))]

    def route(_value: bytes, _key: Any, _timestamp: int, headers: Any) -> Any:
        return spam if headers[-1][1].startswith(b'{"verdict":"spam') else ham

    app.dataframe(source).set_headers(judge).to_topic(route)
    app.run()


def _transact(places: Places, step: Step) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    address = {"bootstrap.servers": places.brokers}
    group = {"group.id": places.group, "enable.auto.commit": False, "auto.offset.reset": "earliest"}
    consumer = Consumer(address | CONSUMER | group | {"enable.auto.offset.store": False})
    producer = Producer(address | PRODUCER | {"transactional.id": places.group})
    producer.init_transactions()
    consumer.subscribe([places.source])
    while True:
        if not (batch := consumer.consume(BATCH, 0.01)):
            continue
        producer.begin_transaction()
        deadline = time.monotonic() + TRANSACTION_SECONDS
        while batch:
            step([message for message in batch if not message.error()], producer.produce)
            producer.poll(0)
            batch = consumer.consume(BATCH, 0) if time.monotonic() < deadline else []
        positions = consumer.position(consumer.assignment())
        producer.send_offsets_to_transaction(positions, consumer.consumer_group_metadata())
        producer.commit_transaction()


if __name__ == "__main__":
    {"copy": copy, "fasttext": fasttext_loop, "quix": quix}[sys.argv[1]](Places(*sys.argv[2:]))
