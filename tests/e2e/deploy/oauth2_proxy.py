"""The shipped set-up for sign-in: real nginx, the real oauth2-proxy and a real OpenID provider."""

import json
import shutil
from pathlib import Path

from e2e.deploy.nginx import Nginx
from e2e.deploy.shipped import DEPLOY, localised, run, sbin
from harness.lab import Lab
from harness.wait import free_port


def install_provider(directory: Path) -> Path:
    """The script that runs it."""
    shutil.copytree(Path(__file__).parent / "openid-provider", directory, dirs_exist_ok=True)
    run("npm", "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", cwd=directory)
    return directory / "provider.js"


class SignInProxy(Nginx):
    """`people` has each address's groups. To a browser, the provider is on another site."""

    def __init__(self, lab: Lab, backend: int, script: Path, people: dict[str, list[str]]) -> None:
        port, provider_port = free_port(), free_port()
        super().__init__(lab, backend, port)
        callback = f"{self.url}/oauth2/callback"
        provider = ["node", str(script), str(provider_port), callback, json.dumps(people)]
        lab.program(provider, provider_port, "/.well-known/openid-configuration")

        places: dict[str, object] = {
            "https://login.example.org": f"http://localhost:{provider_port}",
            "https://heartwatch.example.org": self.url,
            "127.0.0.1:4180": f"127.0.0.1:{port}",
        }
        config = self.directory / "oauth2-proxy.cfg"
        config.write_text(localised(DEPLOY / "oauth2-proxy" / config.name, places))
        secrets = {"CLIENT": "client-secret", "COOKIE": "c" * 32}
        variables = [f"OAUTH2_PROXY_{name}_SECRET={value}" for name, value in secrets.items()]
        arguments = ["env", *variables, sbin("oauth2-proxy"), f"--config={config}"]
        self.oauth2_proxy = lab.program(arguments, port, "/ping")
