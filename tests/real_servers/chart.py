"""Renders the Helm chart, and runs a rendered pod as a process. Only the addresses and the mounts' paths change."""

import re
import socket
import subprocess

import requests
import yaml

from tests.real_servers.programs import INSTALLED
from tests.support.compose import Container
from tests.support.servers import HOST
from tests.support.world import ROOT

CHART = ROOT / "docker/helm"


def helm(folder, values, *arguments):
    (folder / "values.yaml").write_text(yaml.safe_dump(values))
    command = [INSTALLED / "helm/bin/helm", *arguments, CHART, "--values", folder / "values.yaml"]
    return subprocess.run(command, env={"HOME": str(folder)}, capture_output=True, text=True)


def render(folder, values):
    """The objects, by kind and name."""
    done = helm(folder, values, "template", "reviewbot")
    assert done.returncode == 0, done.stderr
    return {
        (each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(done.stdout) if each
    }


def pod_specs(objects):
    return {
        name.removeprefix("reviewbot-"): each["spec"]["template"]["spec"]
        for (kind, name), each in objects.items()
        if kind in ("Deployment", "Job")
    }


class Pod(Container):
    """`sources` holds the data of the Secrets and ConfigMaps that exist, by name."""

    def __init__(self, fleet, folder, spec, sources):
        (self._container,) = spec["containers"]
        volumes = {volume["name"]: volume for volume in spec["volumes"]}
        self.mounts = {
            mount["mountPath"]: folder / mount["name"] for mount in self._container["volumeMounts"]
        }
        for place in self.mounts.values():
            place.mkdir(parents=True)
            if source := volumes[place.name].get("configMap"):
                for item in source["items"]:
                    (place / item["path"]).write_text(sources[source["name"]][item["key"]])
        variables = {}
        for source in self._container.get("envFrom", []):
            variables |= sources[source["secretRef"]["name"]]
        for variable in self._container["env"]:
            if reference := variable.get("valueFrom", {}).get("secretKeyRef"):
                variables[variable["name"]] = sources[reference["name"]][reference["key"]]
            else:
                variables[variable["name"]] = self._mounted(variable["value"].replace("$$", "$"))
        # The image's data folder is read-only in a pod. Nothing can be made below a file either.
        variables["REVIEWBOT_DATA_DIR"] = str(folder / "log/data")
        service = {"command": self._container["command"], "environment": {}}
        super().__init__(fleet, self._container["name"], folder, variables, service)
        fleet.containers.append(self)

    def healthy(self):
        assert self.process is None or self.process.poll() is None, self.log
        return all(self._passes(probe) for key, probe in self._container.items() if key.endswith("Probe"))

    def _passes(self, probe):
        if "exec" in probe:
            return self._spawn(probe["exec"]["command"], subprocess.DEVNULL).wait(30) == 0
        target = probe.get("httpGet") or probe["tcpSocket"]
        ports = {port["name"]: port["containerPort"] for port in self._container["ports"]}
        assert str(ports[target["port"]]) == self._container["command"][-1]
        try:
            socket.create_connection((HOST, self.port), 10).close()
        except ConnectionRefusedError:
            return False
        return "path" not in target or requests.get(self.url + target["path"], timeout=30).ok

    def _mounted(self, value):
        return re.sub(
            "|".join(f"^{path}" for path in self.mounts), lambda path: str(self.mounts[path[0]]), value
        )
