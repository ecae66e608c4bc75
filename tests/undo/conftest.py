import pytest
from support.kafka import flags
from support.offsets import wait_until_decided

from smsift.cli import main


@pytest.fixture
def smsift(kafka, capsys):
    """Run a command on this test's topics, and return its output once its writes can be read."""

    def run(command, *arguments, exit_code=0):
        code = main([command, *flags(kafka), *map(str, arguments)])
        output = "".join(capsys.readouterr())
        assert code == exit_code, output
        wait_until_decided(kafka)
        return output

    return run
