"""The page as production serves it: from a gateway on its own, with Kafka behind it."""

from playwright.sync_api import expect

from tests.browser.visiting import link_for
from tests.support.platform import platform_on


def test_on_kafka_the_page_is_live_and_there_is_no_sample(kafka_deployment, page):
    with platform_on(kafka_deployment) as platform:
        page.goto(link_for(platform, platform.person()))
        expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
        platform.chat().say("I lead the payments team.")
        expect(page.locator(".subject")).to_contain_text(["payments team"])
        assert platform.status("POST", "/sample/session", {"person": "sam"}) == 404
