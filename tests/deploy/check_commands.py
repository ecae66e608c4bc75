"""The manifests' commands, run from the image's files against the Compose file's broker."""

import json
import signal

import pytest
from support.kafka import produce, read_committed, sms, wait_until

from deploy.manifests import compose_services, from_compose, from_crontab, from_kubernetes, pod
from deploy.stack import HAM, SPAM, get


def test_commands_run_as_the_images_user_with_nothing_writable(stack):
    writable = r"find / \( -path /proc -o -path /dev/pts \) -prune -o -type d -writable -print"
    script = f"id -u; {writable} 2>/dev/null"
    shell = stack.start(from_compose("worker")._replace(command=["sh", "-c", script]))

    shell.wait()

    assert shell.output == "10001\n"


def test_the_demo_runs_in_the_image(stack):
    demo = stack.start(from_compose("worker")._replace(command=["smsift", "demo"]))

    assert demo.wait() == 0


@pytest.mark.parametrize("source", [from_compose, from_kubernetes])
def test_two_workers_filter_and_stop_cleanly_on_sigterm(stack, source):
    workers = [stack.worker(source("worker")) for _ in range(2)]

    produce(stack.kafka, [sms(HAM), sms(SPAM), sms("您的验证码是482913，请勿泄露"), b"{"] * 30)

    topics = stack.kafka.topics
    for topic, count in {topics.ham: 60, topics.spam: 30, topics.dead: 30}.items():
        assert len(read_committed(stack.kafka, topic, at_least=count)) == count
    for worker in workers:
        worker.signal(signal.SIGTERM)
        assert worker.wait(pod("worker")["terminationGracePeriodSeconds"]) == 0


def test_probes_pass_only_while_a_worker_runs(stack):
    worker = stack.worker()
    (container,) = pod("worker")["containers"]
    paths = [value["httpGet"]["path"] for key, value in container.items() if key.endswith("Probe")]
    _, *command = compose_services()["worker"]["healthcheck"]["test"]
    healthcheck = from_compose("worker")._replace(command=command)

    assert [get(worker.port, path)[0] for path in paths] == [200, 200, 200]
    assert stack.start(healthcheck, metrics_port=worker.port).wait() == 0
    worker.signal(signal.SIGTERM)
    worker.wait()
    assert stack.start(healthcheck, metrics_port=worker.port).wait() == 1


def test_the_cronjob_succeeds_with_nothing_to_learn(stack):
    job = stack.start(from_kubernetes("retrain"))

    assert job.wait() == 0
    assert '"no_feedback"' in job.output


@pytest.mark.parametrize(
    "job",
    [from_compose("retrain"), from_kubernetes("retrain"), from_crontab()],
    ids=["compose", "kubernetes", "crontab"],
)
def test_a_scheduled_job_publishes_a_model_that_the_worker_takes_up(stack, settings, job):
    worker = stack.worker()
    stack.report_missed_spam(settings)

    stack.start(job)

    wait_until(lambda: worker.output.count('"model_active"') == 2, timeout=180)
    active = json.loads(stack.smsift("models", "list", "--json"))["active"]
    assert f'smsift_model_info{{model="{active}"}}' in get(worker.port, "/metrics")[1]


def test_cron_has_something_to_mail_only_when_the_job_fails(stack):
    idle = stack.start(from_crontab())
    failing = stack.start(from_crontab(), feedback_topic="missing")

    assert (idle.wait(), idle.output) == (0, "")
    failing.wait()
    assert failing.output.startswith("smsift retrain exited with") and "missing" in failing.output
