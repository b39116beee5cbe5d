"""Debian's LemonLDAP::NG on loopback, with its demonstration accounts and a folder of its own."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from joserfc.jwk import RSAKey

from support.driving import PATIENCE_SECONDS, free_port

PORTAL = Path("/usr/share/lemonldap-ng/portal")
APPLICATION = f"""
use Plack::Builder;
builder {{
    enable "Static", path => qr{{^/static/}}, root => "{PORTAL}/htdocs";
    require Lemonldap::NG::Portal::Main;
    Lemonldap::NG::Portal::Main->run({{}});
}};
"""
INI = """
[all]
logLevel = warn
logger = Lemonldap::NG::Common::Logger::Std
userLogger = Lemonldap::NG::Common::Logger::Std
[configuration]
type = File
dirName = {folder}
[portal]
staticPrefix = /static
templateDir = {portal}/templates
languages = en
"""


@contextmanager
def lemonldap(folder, callbacks):
    """Gives its address, and a function that stops it. The client is "mia", with "secret"."""
    if not (shutil.which("starman") and PORTAL.exists()):
        pytest.skip("LemonLDAP::NG is absent: .ci/run names its packages")
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    (folder / "lmConf-1.json").write_text(json.dumps(configuration(folder, url, callbacks)))
    (folder / "llng.ini").write_text(INI.format(folder=folder, portal=PORTAL))
    (folder / "portal.psgi").write_text(APPLICATION)
    with (folder / "portal.log").open("w") as log:
        process = subprocess.Popen(
            # Chromium opens connections that it leaves idle, which would block a single process.
            [
                shutil.which("starman"),
                "--listen",
                f"127.0.0.1:{port}",
                "--preload-app",
                "portal.psgi",
            ],
            cwd=folder,
            env={"LLNG_DEFAULTCONFFILE": str(folder / "llng.ini")},
            stdout=log,
            stderr=log,
        )

    def stop():
        process.terminate()
        process.wait()

    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_listening(port):
            assert process.poll() is None, (folder / "portal.log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield url, stop
    finally:
        stop()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def configuration(folder, url, callbacks):
    key, storage = (
        RSAKey.generate_key(2048),
        {"Directory": str(folder), "LockDirectory": str(folder)},
    )
    client = {
        "ClientID": "mia",
        "ClientSecret": "secret",
        "RedirectUris": " ".join(callbacks),
        "PostLogoutRedirectUris": " ".join(callbacks),
        "IDTokenSignAlg": "RS256",
        "BypassConsent": 1,
        "LogoutBypassConfirm": 1,
    }
    return {
        "cfgNum": 1,
        "cfgDate": 1,
        "cfgVersion": "2.16.1",
        "portal": f"{url}/",
        "domain": "127.0.0.1",
        "key": "0123456789abcdef",
        "authentication": "Demo",
        "userDB": "Same",
        "passwordDB": "Null",
        "registerDB": "Null",
        "whatToTrace": "uid",
        "demoExportedVars": {"cn": "cn", "mail": "mail", "uid": "uid"},
        "macros": {"isVerified": "1"},
        "globalStorage": "Apache::Session::File",
        "globalStorageOptions": storage,
        "disablePersistentStorage": 1,
        "localSessionStorage": "",
        "locationRules": {"127.0.0.1": {"default": "accept"}},
        "issuerDBOpenIDConnectActivation": 1,
        "oidcServiceAllowAuthorizationCodeFlow": 1,
        "oidcServiceMetaDataIssuer": url,
        "oidcServiceKeyIdSig": "one",
        "oidcServicePrivateKeySig": key.as_pem(private=True).decode(),
        "oidcServicePublicKeySig": key.as_pem(private=False).decode(),
        "oidcRPMetaDataOptions": {
            "mia": {f"oidcRPMetaDataOptions{k}": v for k, v in client.items()}
        },
        "oidcRPMetaDataExportedVars": {
            "mia": {"email": "mail", "email_verified": "isVerified;bool"}
        },
    }
