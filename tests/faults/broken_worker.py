"""The real worker on a producer with a planted bug: `broken_worker.py BUG worker ...`."""

import sys

import confluent_kafka

TARGET = b'{"n":600,'


class Careless(confluent_kafka.Producer):
    def produce(self, topic, value=None, *arguments, **keywords):
        if value and value.startswith(TARGET):
            self.mishandle(topic, value, arguments, keywords)
        else:
            self.send(topic, value, arguments, keywords)

    def send(self, topic, value, arguments, keywords):
        super().produce(topic, value, *arguments, **keywords)


class Drops(Careless):
    def mishandle(self, *record):
        pass


class Alters(Careless):
    def mishandle(self, topic, value, *rest):
        self.send(topic, value + b" ", *rest)


class Misroutes(Careless):
    def mishandle(self, topic, *rest):
        self.send(topic.replace(".ham", ".spam"), *rest)


class Delays(Careless):
    held = None

    def mishandle(self, *record):
        self.held = record

    def send(self, topic, value, *rest):
        super().send(topic, value, *rest)
        if value and value.startswith(b'{"n":606,'):
            super().send(*self.held)


class ForgetsOffsets(confluent_kafka.Producer):
    def send_offsets_to_transaction(self, *arguments, **keywords):
        pass


if __name__ == "__main__":
    confluent_kafka.Producer = globals()[sys.argv[1]]
    from smsift.cli import main

    sys.exit(main(sys.argv[2:]))
