"""The short fault run: every fault once under each group protocol, on three real brokers."""

import os

import pytest

from faults import testbed, traffic
from faults.campaign import running_campaign

SEED = int(os.environ.get("SMSIFT_TEST_SEED", 1))


@pytest.mark.timeout(1200)
def test_no_fault_loses_doubles_changes_or_reorders_a_message(local_kafka):
    with (
        testbed.Testbed(stock_timeouts=False) as cluster,
        running_campaign(cluster, SEED, rate=500) as campaign,
    ):
        campaign.storm()
        audits = campaign.audit(at_least=10_000)

    for pipeline in campaign.pipelines:
        audit = audits[pipeline.protocol]
        assert not audit.violations, f"{pipeline.protocol}: {audit.summary()}"
        assert audit.kinds.keys() >= {make(0).kind for make in traffic.ODD_RECORDS} | {"oversize"}
        assert not pipeline.crashes
