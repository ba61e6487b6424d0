"""The Compose file, the Helm chart and the monitoring files, checked with their own tools."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
import yaml
from aiokafka.admin import AIOKafkaAdminClient

from tests.support.deployments import NOTEWELL, ROOT, SERVICES, Deployment, Process
from tests.support.machine import free_ports, unavailable
from tests.support.platform import platform_on, run_alone

MONITORING, CHART = ROOT / "deploy" / "monitoring", ROOT / "deploy" / "helm" / "notewell"
SECRETS = {name: secrets.token_hex(32) for name in ("NOTEWELL_PLATFORM_KEY", "POSTGRES_PASSWORD", "QDRANT_API_KEY")}
VALUES = ("--set", "existingSecret=keys,kafka.brokers=kafka:9092,qdrantUrl=http://qdrant:6333,autoscaling.enabled=true")


def run(tool, *arguments, environment=SECRETS, check=True):
    path = shutil.which(tool) or unavailable(f"{tool} is not installed")
    done = subprocess.run(
        [path, *arguments], cwd=ROOT, env={"PATH": os.environ["PATH"]} | environment, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def compose(**options):
    arguments = ("--env-file", os.devnull, "--profile", "monitoring", "config", "--format", "json")
    return run("docker-compose", *arguments, **options)


def rendered():
    return [
        document for document in yaml.safe_load_all(run("helm", "template", "nw", CHART, *VALUES).stdout) if document
    ]


def test_compose_pins_every_image_checks_health_and_exposes_only_the_gateway():
    services = json.loads(compose().stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["gateway"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["migrate"]
    assert all(re.search(r":v?\d+\.\d+", service["image"]) for service in services.values())


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_secret(missing):
    refused = compose(environment={name: value for name, value in SECRETS.items() if name != missing}, check=False)
    assert (refused.returncode != 0, missing in refused.stderr) == (True, True)


def test_the_chart_gives_each_service_probes_and_resources():
    run("helm", "lint", "--strict", CHART, *VALUES)
    containers = [d["spec"]["template"]["spec"]["containers"][0] for d in rendered() if d["kind"] == "Deployment"]
    assert sorted(container["args"][1] for container in containers) == sorted(SERVICES)
    assert all({"readinessProbe", "livenessProbe", "resources"} <= container.keys() for container in containers)


def test_the_alert_rules_pass_promtool_and_each_has_a_runbook():
    run("promtool", "check", "config", MONITORING / "prometheus.yml")
    run("promtool", "test", "rules", MONITORING / "alerts-test.yml")
    alerts = re.findall(r"alert: (\w+)", (MONITORING / "alerts.yml").read_text())
    assert re.findall(r"### (Notewell\w+)", (ROOT / "docs" / "monitoring.md").read_text()) == alerts


def test_alerts_and_the_dashboard_use_only_metrics_that_exist(local):
    used = (MONITORING / "alerts.yml").read_text() + (MONITORING / "grafana" / "dashboard.json").read_text()
    names = {re.sub("_(bucket|count)$", "", name) for name in re.findall(r"notewell_\w+", used)}
    assert names - set(re.findall(r"# TYPE (\w+)", local("GET", "/metrics"))) == set()


def test_the_services_run_from_the_compose_files_own_commands_and_environment(tmp_path, postgres, kafka):
    services = json.loads(compose().stdout)["services"]
    qdrant_port, *ports = free_ports(len(SERVICES) + 1)
    port_of, database = dict(zip(SERVICES, ports, strict=True)), urlsplit(postgres.new_database())
    here = {
        f"notewell:{SECRETS['POSTGRES_PASSWORD']}@postgres:5432/notewell": database.netloc + database.path,
        "kafka:9092": kafka.bootstrap,
        "qdrant:6333": f"127.0.0.1:{qdrant_port}",
        "recall:8420": f"127.0.0.1:{port_of['recall']}",
    }

    def environment(name):
        text = json.dumps(services[name]["environment"])
        for address, local_address in here.items():
            text = text.replace(address, local_address)
        return json.loads(text)

    subprocess.run([*NOTEWELL, *services["migrate"]["command"]], env=os.environ | environment("migrate"), check=True)
    stand_in = [sys.executable, "-m", "tests.support.qdrant_stand_in", str(qdrant_port), str(tmp_path / "qdrant")]
    processes = [Process(stand_in, qdrant_port, {}, tmp_path / "qdrant.log")]
    with ExitStack() as running:
        for name, port in port_of.items():
            command = [*NOTEWELL, *services[name]["command"]]
            processes.append(Process(command, port, environment(name) | {"NOTEWELL_PORT": str(port)}, tmp_path / name))
        for process in processes:
            running.callback(process.stop)
        for process in processes:
            process.wait_until_ready()
        with platform_on(Deployment(processes[1].url, SECRETS["NOTEWELL_PLATFORM_KEY"], "", {})) as platform:
            platform.chat().say("I run the Leeds depot.")
            assert platform.person().search("Leeds depot") == ["I run the Leeds depot"]
        scaled_on = {
            d["spec"]["triggers"][0]["metadata"]["consumerGroup"] for d in rendered() if "triggers" in d["spec"]
        }
        assert len(scaled_on) == 3
        assert scaled_on <= run_alone(_consumer_groups(kafka.bootstrap))


async def _consumer_groups(bootstrap):
    admin = AIOKafkaAdminClient(bootstrap_servers=bootstrap)
    await admin.start()
    try:
        return {group[0] for group in await admin.list_consumer_groups()}
    finally:
        await admin.close()
