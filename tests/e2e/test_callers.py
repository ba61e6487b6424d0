"""Platform keys, person tokens and organization keys."""

import json
import secrets
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from notewell.gateway.tokens import Tokens
from notewell.shared.config import Config
from notewell.shared.errors import Unavailable
from tests.support import deployments
from tests.support.platform import platform_on

NEW_KEY, OLD_KEY, ISSUER = secrets.token_hex(24), secrets.token_hex(24), "https://id.example.com"
PROVIDERS_KEY = ec.generate_private_key(ec.SECP256R1())


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        key = jwt.algorithms.ECAlgorithm.to_jwk(PROVIDERS_KEY.public_key(), as_dict=True) | {"kid": "one"}
        self.send_response(200 if self.path == "/jwks" else 503)
        self.end_headers()
        self.wfile.write(json.dumps({"keys": [key]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def rotating(tmp_path_factory, provider):
    """Half way through a change of platform key, with an identity provider."""
    settings = {"platform_key": f"{NEW_KEY},{OLD_KEY}", "jwks_url": f"{provider}/jwks", "token_issuer": ISSUER}
    with (
        deployments.embedded(tmp_path_factory.mktemp("callers"), **settings) as running,
        platform_on(running) as platform,
    ):
        yield platform


def signed(platform, key, algorithm="HS256", kid="one", **changes):
    now = int(time.time())
    claims = {"sub": "sam", "org_id": platform.org, "aud": "notewell", "iss": ISSUER, "iat": now, "exp": now + 600}
    claims = {name: value for name, value in (claims | changes).items() if value is not None}
    return jwt.encode(claims, key, algorithm, headers={"kid": kid})


def me(platform, token):
    return platform.bearer(token).request("GET", "/v1/me")


def test_during_a_rotation_both_keys_and_their_tokens_work_and_the_new_one_signs(rotating):
    minted = rotating.bearer(OLD_KEY)("POST", "/v1/tokens", {"org_id": rotating.org, "user_id": "sam"})["token"]
    assert jwt.decode(minted, NEW_KEY, ["HS256"], audience="notewell")["sub"] == "sam"
    assert [me(rotating, token).status_code for token in (minted, rotating.token(), signed(rotating, OLD_KEY))] == [
        200
    ] * 3


def test_a_key_that_is_not_configured_opens_nothing(local):
    assert local.bearer(OLD_KEY).status("POST", "/v1/tokens", {"org_id": local.org, "user_id": "sam"}) == 401
    assert me(local, signed(local, OLD_KEY)).status_code == 401


@pytest.mark.parametrize(
    ("key", "algorithm"), [(NEW_KEY, "HS256"), (PROVIDERS_KEY, "ES256")], ids=["itself", "its provider"]
)
def test_the_platform_can_have_tokens_signed_by(rotating, key, algorithm):
    shown = me(
        rotating, signed(rotating, key, algorithm, sub="auth0|42", role="admin", workspaces={"red": "owner"})
    ).json()
    assert (shown["user_id"], shown["is_admin"], shown["workspaces"][0]["role"]) == ("auth0|42", True, "owner")


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"iat": 1_700_000_000, "exp": 1_700_000_600}, "expired"),
        ({"exp": None}, "lacks the exp claim"),
        ({"org_id": None}, "lacks the org_id claim"),
        ({"exp": 4_000_000_000}, "a day at most"),
        ({"iat": 4_000_000_000, "exp": 4_000_000_600}, "not valid"),
        ({"exp": [1]}, "not valid"),
        ({"aud": "billing"}, "aud or iss"),
        ({"role": "emperor"}, "role claim"),
        ({"sub": ""}, "sub claim"),
    ],
)
def test_a_token_with_a_bad_claim_is_refused_with_its_cause(rotating, claims, cause):
    for token in (signed(rotating, NEW_KEY, **claims), signed(rotating, PROVIDERS_KEY, "ES256", **claims)):
        answer = me(rotating, token)
        assert (answer.status_code, cause in answer.json()["detail"]) == (401, True), answer.text


def test_a_token_that_the_provider_did_not_issue_is_refused(rotating, local):
    tokens = [
        signed(rotating, ec.generate_private_key(ec.SECP256R1()), "ES256"),
        signed(rotating, PROVIDERS_KEY, "ES256", kid="unknown"),
        signed(rotating, PROVIDERS_KEY, "ES256", iss="https://other.example.com"),
        signed(rotating, None, "none"),
        "not.a.token",
    ]
    assert [me(rotating, token).status_code for token in tokens] == [401] * len(tokens)
    assert me(local, signed(local, PROVIDERS_KEY, "ES256")).status_code == 401


async def test_a_provider_that_is_down_is_a_passing_fault_and_not_a_bad_token(rotating, provider):
    with pytest.raises(Unavailable):
        await Tokens(Config(jwks_url=f"{provider}/down")).verify(signed(rotating, PROVIDERS_KEY, "ES256"))


def test_a_token_that_was_accepted_stops_working_when_it_expires(rotating):
    for lasting in (2, 10, 60):
        # Thirty seconds are allowed for the signer's clock.
        ends = int(time.time()) + lasting
        token = signed(rotating, NEW_KEY, iat=ends - 600, exp=ends - 30)
        status = me(rotating, token).status_code
        # A busy machine may not answer before it ends.
        if time.time() < ends:
            break
    assert status == 200
    time.sleep(max(0, ends + 0.1 - time.time()))
    assert me(rotating, token).status_code == 401


def test_the_directory_overrules_the_role_in_an_older_token(local):
    admin = local.admin()
    local.inform("member.updated", member={"id": "ada", "role": "member"})
    assert admin.status("GET", "/v1/org/settings") == 403
    local.inform("member.updated", member={"id": "ada", "role": "admin"})
    assert admin.status("GET", "/v1/org/settings") == local.person("ada").status("GET", "/v1/org/settings") == 200


def test_a_token_cannot_act_for_someone_else_by_headers(local):
    local.person().add("I run the Leeds depot")
    answer = local.person("noor").request(
        "GET", "/v1/memories", headers={"Notewell-Org": local.org, "Notewell-User": "sam"}
    )
    assert answer.json()["memories"] == []


def test_an_assistant_must_say_which_chat_it_is_in(local):
    assistant = local.assistant("sam")
    assert assistant.status("POST", "/v1/memories/search", {"query": "depot"}) == 422
    assert assistant.status("POST", "/v1/memories", {"text": "I run the Leeds depot"}) == 422
    assert assistant.status("GET", "/v1/memories") == 404


def test_an_organization_key_is_stored_hashed_and_can_be_revoked(local):
    assert local.person().status("POST", "/v1/org/keys", {"name": "crm"}) == 403
    made = local.admin()("POST", "/v1/org/keys", {"name": "crm"})
    key = local.bearer(made["key"])
    assert local.tables_holding(made["key"]) == []
    assert made["key"] not in str(local.admin()("GET", "/v1/org/keys")) + local.deployment.logs()
    assert key.status("GET", "/v1/memories") == 200
    local.admin()("DELETE", f"/v1/org/keys/{made['id']}")
    assert key.status("GET", "/v1/memories") == 401


def test_an_organization_key_reaches_shared_memory_while_that_is_switched_on(local):
    key = local.bearer(local.admin()("POST", "/v1/org/keys", {"name": "crm"})["key"])
    local.chat(workspace_id="red").say("I run the Leeds depot.")
    local.chat(visibility="workspace", workspace_id="red").say("Remember this: Our pallet supplier is Norvane.")
    assert key.add("We deploy on Tuesdays", workspace_id="blue")["status"] == "kept"
    assert key.texts() == ["We deploy on Tuesdays", "Our pallet supplier is Norvane"]
    assert key.status("POST", "/v1/memories", {"text": "I like tea", "scope": "personal"}) == 404
    assert key.search("Leeds depot", chat={"id": "c", "visibility": "private"}) == []
    local.admin()("PATCH", "/v1/workspaces/red/settings", {"enabled": False})
    assert key.texts() == ["We deploy on Tuesdays"]
    local.configure(enabled=False)
    assert key.texts() == key.search("We deploy on Tuesdays") == []


@pytest.mark.parametrize(
    "key", ["", "change-me", "a" * 64, f"{NEW_KEY},short"], ids=["none", "short", "plain", "second"]
)
def test_production_refuses_to_start_without_a_real_key(key):
    # The key is checked before anything is connected to, so these name no server.
    needed = dict.fromkeys(("NOTEWELL_DATABASE_URL", "NOTEWELL_KAFKA_BROKERS", "NOTEWELL_RECALL_URL"), "unused")
    command = [*deployments.NOTEWELL, "run", "gateway"]
    ended = subprocess.run(command, env=needed | {"NOTEWELL_PLATFORM_KEY": key}, capture_output=True, text=True)
    assert (ended.returncode != 0, "NOTEWELL_PLATFORM_KEY" in ended.stderr) == (True, True), ended.stderr
    assert "Traceback" not in ended.stderr
