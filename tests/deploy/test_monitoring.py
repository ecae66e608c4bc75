import re
from types import SimpleNamespace

from deploy.manifests import ROOT, alerts, dashboard_queries, documents
from smsift.worker.health import Health
from smsift.worker.metrics import Metrics


def exported_series():
    metrics = Metrics(Health())
    metrics.models = SimpleNamespace(current=SimpleNamespace(id="a"), activated_at=0, refused=0)
    metrics.judge = SimpleNamespace(refused_policies=0)
    metrics.lag[0] = metrics.causes["invalid_json"] = 1
    return [sample for metric in metrics.registry.collect() for sample in metric.samples]


def test_alerts_and_dashboard_select_only_series_that_a_worker_exports():
    queries = " ".join([*alerts().values(), *dashboard_queries()])
    selectors = set(re.findall(r"(smsift_\w+)(?:\{(.*?)\})?", queries))
    series = exported_series()

    def matches(name, matchers):
        labels = dict(re.findall(r'(\w+)="(\w+)"', matchers))
        return any(each.name == name and labels.items() <= each.labels.items() for each in series)

    assert selectors and [each for each in selectors if not matches(*each)] == []


def test_the_operations_page_says_what_to_do_about_each_alert():
    page = (ROOT / "docs" / "operations.md").read_text()

    assert set(re.findall(r"^### (Smsift\w+)", page, re.MULTILINE)) == set(alerts())


def test_each_alert_has_a_rule_test_in_which_it_fires():
    tests = documents("prometheus/alerts.test.yml")[0]["tests"]
    checks = [check for test in tests for check in test.get("alert_rule_test", [])]

    assert {check["alertname"] for check in checks if check.get("exp_alerts")} == set(alerts())
