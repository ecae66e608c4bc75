"""Read from deploy/ what it would run and what it would ask Prometheus."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import yaml
from dockerfile_parse import DockerfileParser

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
BASE = DEPLOY / "kubernetes" / "base"


class Container(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    settings: Path  # The folder that it sees as /etc/smsift.


def documents(path):
    return list(yaml.safe_load_all((DEPLOY / path).read_text()))


def dockerfile():
    with open(DEPLOY / "Dockerfile", "rb") as file:
        return DockerfileParser(fileobj=file, cache_content=True, parent_env={"PATH": "/usr/bin"})


def instruction(name):
    """The argument of the Dockerfile's last such instruction."""
    return [step["value"] for step in dockerfile().structure if step["instruction"] == name][-1]


def in_image(entrypoint, arguments, environment, settings):
    entrypoint = entrypoint or json.loads(instruction("ENTRYPOINT"))
    return Container([*entrypoint, *arguments], dict(dockerfile().envs) | environment, settings)


def compose_services():
    return documents("compose.yaml")[0]["services"]


def from_compose(name):
    service = compose_services()[name]
    (volume,) = service["volumes"]
    folder, target, _ = volume.split(":")
    assert target == "/etc/smsift"
    return in_image(
        service.get("entrypoint"), service["command"], service["environment"], DEPLOY / folder
    )


def pod(name):
    spec = documents(BASE / f"{name}.yaml")[0]["spec"]
    return spec.get("jobTemplate", {"spec": spec})["spec"]["template"]["spec"]


def from_kubernetes(name):
    (container,) = pod(name)["containers"]
    maps = documents(BASE / "kustomization.yaml")[0]["configMapGenerator"]
    wanted = [each["configMapRef"]["name"] for each in container["envFrom"][:1]]
    literals = [line for each in maps if each["name"] in wanted for line in each["literals"]]
    assert [mount["mountPath"] for mount in container["volumeMounts"]] == ["/etc/smsift"]
    environment = dict(line.split("=", 1) for line in literals)
    return in_image(container.get("command"), container["args"], environment, BASE)


def from_crontab():
    lines = (DEPLOY / "crontab").read_text().splitlines()
    (line,) = [line for line in lines if not line.startswith("#")]
    assert "%" not in line, "cron would take it for a line end"
    command = ["sh", "-c", line.split(maxsplit=5)[5]]
    return Container(command, {"PATH": "/usr/bin:/bin"}, DEPLOY / "settings")


def alerts():
    groups = documents("prometheus/alerts.yml")[0]["groups"]
    return {rule["alert"]: rule["expr"] for group in groups for rule in group["rules"]}


def dashboard_queries():
    """Each panel's queries, as Grafana sends them with every variable on All."""
    variables = {"job": ".*", "namespace": ".*", "__rate_interval": "1m", "__range": "3h"}
    panels = json.loads((DEPLOY / "grafana" / "dashboard.json").read_text())["panels"]
    return [
        re.sub(r"\$(\w+)", lambda match: variables[match[1]], target["expr"])
        for panel in panels
        for target in panel["targets"]
    ]
