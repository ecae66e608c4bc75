"""A gateway's records and a changing policy, through a real worker."""

import json

from support.kafka import Worker, produce, read_committed, verdict_of, wait_until
from support.records import EXAMPLES, HAM_TEXT, SPAM_TEXT


def submit_sm(text, tenant):
    payload = text.encode("utf-16-be").hex()
    value = json.dumps({"source_addr": "Acme", "data_coding": 8, "short_message": payload})
    return {"value": value, "headers": [("system_id", tenant)], "partition": 0}


def test_tenant_leaves_shadow_mode_without_a_restart(kafka, policy_file):
    policy = policy_file("[tenants.new]\nshadow = true")
    broken = submit_sm("", "new") | {"value": b"{"}
    with Worker(kafka, "--config", EXAMPLES / "gateways/smpp.toml", "--policy", policy) as worker:
        produce(kafka, [submit_sm(SPAM_TEXT, "new"), broken, submit_sm(HAM_TEXT, "old")])
        delivered = [verdict_of(each) for each in read_committed(kafka, kafka.topics.ham, 3)]

        policy_file("[[block]]\nid = 'no-codes'\ntenant = 'new'\nphrases = ['login code']")
        wait_until(lambda: "policy reloaded" in worker.output)
        produce(kafka, [submit_sm(HAM_TEXT, "new")])
        held = [verdict_of(each) for each in read_committed(kafka, kafka.topics.spam, 1)]

    assert [(each["verdict"], each.get("shadow")) for each in delivered] == [
        ("spam", True),
        ("dead", True),
        ("ham", None),
    ]
    assert [each["reasons"] for each in held] == [["no-codes"]]
