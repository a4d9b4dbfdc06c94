"""No container engine runs here: the files are validated by their own tools, and their settings by the service."""

import json
import re
import shutil
import subprocess

import psutil
import pytest
import yaml
from tests.deploy.tools import DEPLOY, tool
from tests.triton import triton  # noqa: F401

from inbox_triage.server.access.tls import check_exposure, https_context
from inbox_triage.server.settings import load_settings


def image_environment():
    return dict(re.findall(r"(INBOX_TRIAGE_\w+)=(\S+)", (DEPLOY / "Dockerfile").read_text()))


def settings_in_container(environment, mounts, monkeypatch):
    for name, value in (image_environment() | environment).items():
        for target, source in mounts.items():
            value = re.sub(f"^{target}", str(source), value)
        monkeypatch.setenv(name, value)
    return load_settings()


@pytest.fixture
def compose(tmp_path):
    folder = shutil.copytree(DEPLOY / "compose", tmp_path / "compose", ignore=shutil.ignore_patterns("state", ".env"))
    subprocess.run([folder / "init.sh"], check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("name", ["Dockerfile", "Dockerfile.triton"])
def test_images_pass_hadolint_and_do_not_run_as_root(name):
    tool("hadolint", DEPLOY / name)
    assert re.findall(r"^USER (\S+)", (DEPLOY / name).read_text(), re.MULTILINE) == ["10001"]


def test_compose_gives_the_service_settings_that_it_accepts(compose, monkeypatch):
    files = ["-f", compose / "compose.yaml", "-f", compose / "compose.gpu.yaml"]
    services = json.loads(tool("docker-compose", *files, "config", "--format", "json"))["services"]
    assert set(services) == {"triage", "triton", "postgres", "prometheus", "grafana"}
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    mounts = {volume["target"]: volume["source"] for volume in services["triage"]["volumes"]}
    settings = settings_in_container(services["triage"]["environment"], mounts, monkeypatch)
    check_exposure(settings)
    assert https_context(settings.tls) and settings.triton.uses_tls
    for name, host in (("service", "localhost"), ("triton", "triton")):
        checks = ["-x509_strict", "-verify_hostname", host, "-CAfile", compose / "state/ca.crt"]
        tool("openssl", "verify", *checks, compose / f"state/{name}/tls.crt")
    assert not any(path.stat().st_mode & 0o077 for path in [compose / ".env", *(compose / "state").rglob("*")])


def test_kubernetes_manifests_fit_the_schema_and_the_service(compose, tmp_path, monkeypatch):
    (tmp_path / "all.yaml").write_text(tool("kustomize", "build", DEPLOY / "kubernetes/sync"))
    tool("kubernetes-validate", "--strict", tmp_path / "all.yaml")
    kinds = {each["kind"]: each for each in yaml.safe_load_all((tmp_path / "all.yaml").read_text())}
    (container,) = kinds["StatefulSet"]["spec"]["template"]["spec"]["containers"]
    mounts = {
        mount["mountPath"]: compose / "state/service" for mount in container["volumeMounts"] if mount.get("readOnly")
    }
    settings = settings_in_container(kinds["ConfigMap"]["data"], mounts, monkeypatch)
    check_exposure(settings)
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    assert ports == {"grpc": settings.grpc_port, "https": settings.http_port, "ops": settings.ops_port}
    grace = kinds["StatefulSet"]["spec"]["template"]["spec"]["terminationGracePeriodSeconds"]
    assert grace > settings.drain_delay_seconds + settings.drain_seconds


def test_tritons_probe_notices_a_dead_stub(triton):  # noqa: F811
    probe = [DEPLOY / "triton-probe.sh", str(triton.ports[1])]
    assert subprocess.run(probe, check=False).returncode == 0
    for stub in psutil.Process(triton.process.pid).children(recursive=True):
        stub.kill()
    try:
        assert subprocess.run(probe, check=False).returncode != 0
    finally:
        triton.stop()
