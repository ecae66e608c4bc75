import json

import pytest
from support.records import message, rulings

from smsift.worker.record_settings import JudgeSettings


@pytest.fixture
def policy_file(tmp_path):
    def write(content):
        path = tmp_path / "policy.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def judged(policy_file):
    """Return the headers that records get under a policy. A str stands for a record's text."""

    def headers(policy, *values, **options):
        settings = JudgeSettings(policy=policy_file(policy), **{"sender_field": ["from"]} | options)
        records = [message({"text": each} if isinstance(each, str) else each) for each in values]
        return [json.loads(each) for each in rulings(settings, records).headers]

    return headers
