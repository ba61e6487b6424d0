"""Links, embedding, expiry, and what the browser is and is not given."""

import re
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from playwright.sync_api import expect

from notewell.gateway.web.config import PageConfig
from notewell.shared.errors import SetupError
from tests.browser.visiting import aside, button, go, link_for, sample_link, say
from tests.support import deployments
from tests.support.platform import platform_on

# The server forgives 30 seconds of clock skew.
_EXPIRED = -60
_HOST = """<iframe title="Memory" width="1000" height="700"></iframe><script>
const frame = document.querySelector("iframe"), notewell = location.hash.slice(1);
const give = (token) => frame.contentWindow.postMessage({ type: "notewell:token", token }, notewell);
addEventListener("message", async (event) => {
  if (event.origin === notewell && event.data.type === "notewell:token-request") give(await mint());
});
frame.src = notewell;
</script>"""


class _Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(_HOST.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def sites():
    """The origins of two sites that try to embed the page."""
    with ExitStack() as running:
        servers = [running.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Site)) for _ in range(2)]
        for server in servers:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            running.callback(server.shutdown)
        yield [f"http://127.0.0.1:{server.server_port}" for server in servers]


@pytest.fixture(scope="module")
def embeddable(tmp_path_factory, sites):
    settings = {"page_origins": sites[0], "page_sign_in_url": f"{sites[0]}/memory"}
    with deployments.embedded(tmp_path_factory.mktemp("embeddable"), **settings) as deployment:
        yield deployment


def token_lasting(platform, seconds):
    claims = {"sub": "sam", "org_id": platform.org, "aud": "notewell", "iat": time.time() - 120}
    return jwt.encode(claims | {"exp": time.time() + seconds}, platform.deployment.key)


def test_a_link_works_once_and_leaves_no_token_in_an_address_a_log_or_a_table(page, local):
    token, addresses = local.token(), []
    link = link_for(local, local.bearer(token))
    code = link.partition("=")[2]
    assert aside(local.tables_holding, token) == aside(local.tables_holding, code) == []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(link)
    expect(page.get_by_role("heading", level=1)).to_have_text("Your memory")
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("Your memory")
    assert all(address.startswith(local.deployment.url) for address in addresses)
    written = " ".join([page.url, *addresses, local.deployment.logs()])
    assert token not in written and code not in written
    page.goto(link)
    expect(page.get_by_role("heading", level=1)).to_have_text("This link no longer works")


def test_a_link_expires_and_only_a_person_can_make_one(local):
    code = link_for(local, local.person()).partition("=")[2]
    aside(local.sql, "UPDATE page_links SET created_at = now() - interval '121 s' WHERE org_id = $1", local.org)
    assert local.bearer(code).status("POST", "/sign-in") == 401
    assert local.status("POST", "/v1/page-links") == 404


def test_signing_out_outlasts_a_reload(page, visit, local):
    visit(local.person())
    button(page, "Sign out").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("You are signed out")
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in to see your memory")


def test_the_platform_key_never_reaches_the_browser(page, local):
    finished = []
    page.on("requestfinished", lambda request: finished.append(request))
    page.goto(sample_link(local.deployment))
    expect(page.get_by_text("Tell it something about your work")).to_be_visible()
    say(page, "Hello")
    seen = {request.url: request.response().body() for request in list(finished) if "/static/" not in request.url}
    assert {f"{local.deployment.url}/{path}" for path in ("", "sample/session")} <= seen.keys()
    assert not any(local.deployment.key.encode() in body for body in seen.values())


def test_an_expired_sign_in_says_so_and_the_next_link_returns_to_the_same_screen(page, embeddable, sites):
    with platform_on(embeddable) as platform:
        page.goto(link_for(platform, platform.person()))
        expect(page.get_by_role("heading", level=1)).to_have_text("Your memory")
        go(page, "review")
        expired = {"token": token_lasting(platform, _EXPIRED)}
        page.evaluate("(kept) => sessionStorage.setItem('notewell-sign-in', JSON.stringify(kept))", expired)
        page.reload()
        expect(page.get_by_role("heading", level=1)).to_have_text("Your sign-in has expired")
        expect(page.get_by_role("link", name="Sign in")).to_have_attribute("href", f"{sites[0]}/memory")
        page.goto(link_for(platform, platform.person()))
        expect(page.get_by_role("heading", level=1)).to_have_text("Review")


def test_an_allowed_site_embeds_the_page_and_renews_its_token_without_losing_a_draft(page, embeddable, sites):
    with platform_on(embeddable) as platform:
        page.expose_function("mint", platform.token)
        page.goto(f"{sites[0]}/#{embeddable.url}")
        frame = page.frame_locator("iframe")
        button(frame, "Add memory").click()
        frame.get_by_label("What should be remembered?").fill("I work from the Leeds office")
        page.evaluate("(token) => give(token)", token_lasting(platform, _EXPIRED))
        button(frame, "Save").click()
        expect(frame.locator(".subject")).to_contain_text(["Leeds"])
        assert platform.person().texts() == ["I work from the Leeds office"]

        page.evaluate("(token) => give(token)", platform.token("noor"))
        expect(frame.get_by_text("Nothing remembered yet")).to_be_visible()


def test_an_embedded_page_stays_live_after_its_first_token_runs_out(page, embeddable, sites):
    def mint():
        minted.append(time.time())
        return token_lasting(platform, 2 if len(minted) == 1 else 3600)

    with platform_on(embeddable) as platform:
        page.expose_function("mint", mint)
        minted, frame = [], page.frame_locator("iframe")
        page.goto(f"{sites[0]}/#{embeddable.url}")
        expect(frame.get_by_text("Nothing remembered yet")).to_be_visible()
        time.sleep(max(0, minted[0] + 2.5 - time.time()))
        platform.person().add("I work from the Leeds office")
        expect(frame.locator(".subject")).to_contain_text(["Leeds"])
        assert len(minted) == 2


def test_the_manuals_example_makes_a_link_that_signs_in(page, local):
    example = {}
    exec(re.search(r"```python\n(.*?)```", (deployments.ROOT / "docs/page.md").read_text("utf-8"), re.S)[1], example)
    page.goto(example["memory_link"](local.deployment.url, local.deployment.key, local.org, "noor"))
    expect(page.locator(".account .name")).to_have_text("noor")


def test_no_other_site_can_embed_the_page(browser, embeddable, embedded_deployment, sites):
    for site, deployment in ((sites[1], embeddable), (sites[0], embedded_deployment)):
        with browser.new_page() as page, page.expect_console_message(lambda line: "frame-ancestors" in line.text):
            page.goto(f"{site}/#{deployment.url}")


def test_a_site_that_is_not_allowed_cannot_hand_over_a_token(page, embeddable, sites):
    with platform_on(embeddable) as platform:
        page.goto(f"{sites[1]}/#about:blank")
        with page.expect_popup() as opened:
            page.evaluate("(url) => { window.memory = open(url) }", link_for(platform, platform.person()))
        expect(name := opened.value.locator(".account .name")).to_have_text("sam")
        opened.value.evaluate("() => { window.heard = new Promise((done) => addEventListener('message', done)) }")
        page.evaluate("(token) => memory.postMessage({ type: 'notewell:token', token }, '*')", platform.token("noor"))
        opened.value.evaluate("() => heard.then(() => new Promise((done) => setTimeout(done)))")
        expect(name).to_have_text("sam")


@pytest.mark.parametrize("origins", ["*", "https://*.example.com", "https://a.example/app", "https://a.example; x"])
def test_only_plain_origins_can_be_allowed(monkeypatch, origins):
    monkeypatch.setenv("NOTEWELL_PAGE_ORIGINS", origins)
    with pytest.raises(SetupError, match="NOTEWELL_PAGE_ORIGINS"):
        PageConfig.load()
