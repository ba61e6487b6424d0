"""Times the Memory page in Chromium, for a person with 100 memories and one with 10,000.

python -m tests.benchmarks.page [--runs N]

Times are taken inside the browser, up to the first frame after the content is there. The first load starts with an
empty cache and includes redeeming the sign-in link. Search includes the page's 180 ms wait for typing to pause, and
the seeded rows have no vectors, so it finds them by their words.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from tests.browser import bulk
from tests.browser.chromium import chromium
from tests.browser.visiting import DESKTOP, PATIENCE_MILLISECONDS, button, choose, link_for
from tests.support import deployments
from tests.support.platform import platform_on

SIZES = (100, 10_000)
# Gives the time from the last click or input, or else from the start of the navigation, to each selector's arrival.
_STOPWATCH = """
let started = 0;
for (const type of ["click", "input"]) addEventListener(type, () => (started = performance.now()), true);
window.watchFor = (selector) => {
  window.took = new Promise((done) => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
    }).observe(document, { childList: true, subtree: true });
  });
};
watchFor(".subject");
"""


def _visit(browser, link):
    with browser.new_context(viewport=DESKTOP) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.add_init_script(_STOPWATCH)
        page = context.new_page()

        def timed(action, until=None):
            if until:
                page.evaluate("(selector) => watchFor(selector)", until)
            action()
            return page.evaluate("() => took")

        times = {"first load": timed(lambda: page.goto(link)), "reload": timed(page.reload)}
        times["open a subject"] = timed(page.locator(".subject a").first.click, ".row")
        timed(page.locator(".back").click, ".subject")
        times["list a kind"] = timed(lambda: choose(page, "Facts"), ".row")
        times["show more"] = timed(button(page, "Show more").click, ".row:nth-child(100)")
        times["search"] = timed(lambda: page.get_by_role("searchbox").fill("QX-77"), ".tally")
        return times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=7)
    runs, visits = parser.parse_args().runs, {}
    with tempfile.TemporaryDirectory() as folder, deployments.embedded(Path(folder)) as deployment:
        for size in SIZES:
            with platform_on(deployment) as platform:
                bulk.fill(platform, "sam", size)
                with chromium() as browser:
                    # The first visit only warms the server up.
                    visits[size] = [_visit(browser, link_for(platform, platform.person())) for _ in range(runs + 1)][1:]
    print(f"| Median of {runs}, ms | " + " | ".join(f"{size:,} memories" for size in SIZES) + " |\n|---|---:|---:|")
    for step in visits[SIZES[0]][0]:
        medians = (statistics.median(visit[step] for visit in visits[size]) for size in SIZES)
        print(f"| {step} | " + " | ".join(f"{median:.0f}" for median in medians) + " |")


if __name__ == "__main__":
    main()
