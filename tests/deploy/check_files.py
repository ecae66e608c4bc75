"""Each file in deploy/, validated by its own tool."""

import subprocess

import kubernetes_validate
import pytest
import yaml

from deploy.manifests import DEPLOY

KUBERNETES_VERSIONS = ["1.33", "1.36"]


def tool(*command):
    result = subprocess.run(command, cwd=DEPLOY, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def rendered(folder):
    return list(yaml.safe_load_all(tool("kustomize", "build", f"kubernetes/{folder}")))


def test_compose_accepts_its_file():
    services = tool("docker-compose", "config", "--services").split()

    assert sorted(services) == ["grafana", "kafka", "prometheus", "retrain", "topics", "worker"]


def test_prometheus_accepts_its_settings_and_rules():
    assert "rules found" in tool("promtool", "check", "config", "prometheus/prometheus.yml")


def test_alerts_fire_when_they_should_and_not_before():
    assert "SUCCESS" in tool("promtool", "test", "rules", "prometheus/alerts.test.yml")


def test_cron_accepts_the_crontab():
    tool("crontab", "-n", "crontab")


@pytest.mark.parametrize("version", KUBERNETES_VERSIONS)
def test_manifests_fit_the_kubernetes_schemas(version):
    for resource in rendered("base"):
        kubernetes_validate.validate(resource, version, strict=True)


def test_keda_alone_sets_the_number_of_workers():
    resources = {resource["kind"]: resource for resource in rendered("keda")}
    deployment, scaler = resources["Deployment"], resources["ScaledObject"]

    assert scaler["spec"]["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
    assert "replicas" not in deployment["spec"]
