"""An OpenID Connect provider on loopback: the code flow, with a nonce and a signed ID token.

oidc-provider-mock has no release that runs on both Python 3.11 and a current Authlib.
"""

import base64
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, CLIENT_SECRET = "mia", "secret"


@contextmanager
def identity_provider(claims_by_user):
    """Gives the provider's address. Its form asks for a user's name, and no password.

    What a user has under "told" is given by UserInfo.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoints) as server:
        server.users, server.grants = claims_by_user, {}
        server.key = RSAKey.generate_key(2048, auto_kid=True)
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()


class Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        match urlsplit(self.path).path:
            case "/.well-known/openid-configuration":
                names = ("authorization", "token", "end_session", "userinfo")
                endpoints = {f"{name}_endpoint": f"{url}/{name}" for name in names}
                self.answer(json.dumps({"issuer": url, "jwks_uri": f"{url}/keys", **endpoints}))
            case "/keys":
                self.answer(json.dumps({"keys": [self.server.key.as_dict(private=False)]}))
            case "/authorization":
                self.answer('<form method="post"><input name="user"></form>', "text/html")
            case "/userinfo":
                user = self.headers["Authorization"].removeprefix("Bearer ")
                self.answer(json.dumps({"sub": user, **self.server.users[user].get("told", {})}))
            case "/end_session":
                assert len(self.query["state"]) >= 32
                self.redirect(self.query["post_logout_redirect_uri"])
            case _:
                self.send_error(404)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/token":
            self.give_token(form["code"])
            return
        code, query = secrets.token_hex(), self.query
        assert min(len(query["state"]), len(query["nonce"])) >= 32
        self.server.grants[code] = form["user"], query["nonce"]
        given = {"code": code} if form["user"] in self.server.users else {"error": "access_denied"}
        reply = urlencode({**given, "state": query["state"]})
        self.redirect(f"{query['redirect_uri']}?{reply}")

    def give_token(self, code):
        credentials = base64.b64encode(f"{CLIENT}:{CLIENT_SECRET}".encode()).decode()
        (user, nonce), now, key = self.server.grants.pop(code), int(time.time()), self.server.key
        if self.headers["Authorization"] != f"Basic {credentials}":
            self.send_error(401)
            return
        if user == "during-an-outage":
            self.send_error(503)
            return
        claims = {"iss": self.server.url, "aud": CLIENT, "sub": user, "nonce": nonce}
        claims |= {"iat": now, "exp": now + 3600, **self.server.users[user]}
        token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)
        self.answer(json.dumps({"access_token": user, "token_type": "Bearer", "id_token": token}))

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.path).query))

    def answer(self, text, kind="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def redirect(self, url):
        self.send_response(302)
        self.send_header("Location", url)
        self.end_headers()
