"""oidc-provider-mock on loopback, whose replies a test can bend."""

import json
import os
from contextlib import contextmanager
from unittest.mock import patch

import flask
import jwt
import requests
from authlib.jose import RSAKey
from cachetools import cached
from oidc_provider_mock import run_server_in_thread


class Provider:
    def __init__(self, server):
        self.url = f"http://localhost:{server.server_port}"
        self.reset()
        server.app.after_request(self._bend)

    def reset(self):
        self.in_token, self.in_userinfo = {}, {}  # None takes a claim out
        self.signing, self.failing, self.token_request = None, None, None

    def knows(self, subject, **claims):
        requests.put(f"{self.url}/users/{subject}", json=claims, timeout=10).raise_for_status()

    def answer(self, client, subject, start="/sso/", **form):
        """The callback that the provider sends this browser to."""
        address = client.get(start)["Location"]
        assert address.startswith(f"{self.url}/oauth2/authorize?")
        reply = requests.post(address, {"sub": subject, **form}, allow_redirects=False, timeout=10)
        return reply.headers["Location"]

    def sign_in(self, client, subject, **claims):
        self.knows(subject, **claims)
        return client.get(self.answer(client, subject))

    def _bend(self, response):
        path, body = flask.request.path, response.get_json(silent=True)
        if path == self.failing:
            return flask.Response("Down", 502)
        if path == "/userinfo":
            response.data = json.dumps(_changed(body, self.in_userinfo))
        if path == "/oauth2/token":
            self.token_request = flask.request.form.to_dict()
            if self.in_token or self.signing:
                response.data = json.dumps(body | {"id_token": self._forged(body["id_token"])})
        return response

    def _forged(self, token):
        claims = _changed(jwt.decode(token, options={"verify_signature": False}), self.in_token)
        own = flask.g.oidc_provider_mock_storage.jwk.get_private_key(), "RS256"
        header = {"kid": jwt.get_unverified_header(token).get("kid")}
        return jwt.encode(claims, *(self.signing or own), headers=_changed(header, {}))


def _changed(claims, changes):
    return {name: value for name, value in (claims | changes).items() if value is not None}


def _loaded_once(load):
    """The mock loads its key for each token, and checking the primes takes longer than a test."""
    return cached({}, key=lambda key: key.tokens["n"])(load)


@contextmanager
def running_provider():
    with (
        patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"),
        patch.object(RSAKey, "load_private_key", _loaded_once(RSAKey.load_private_key)),
        run_server_in_thread(require_nonce=True) as server,
    ):
        yield Provider(server)
