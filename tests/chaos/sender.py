"""Plays a script as a careful platform would: in order for each person, and again until it is acknowledged."""

import itertools
import time
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

_LANES, _BATCH = 6, 25
_GIVE_UP_SECONDS = 600


class Sender:
    def __init__(self, urls, key):
        self.urls, self.headers = itertools.cycle(urls), {"Authorization": f"Bearer {key}"}
        self.client = httpx.Client(timeout=40, trust_env=False)
        self.lanes = [ThreadPoolExecutor(1) for _ in range(_LANES)]
        self.retries, self.is_closed = Counter(), False

    def close(self):
        self.is_closed = True
        for lane in self.lanes:
            lane.shutdown(cancel_futures=True)
        self.client.close()

    def call(self, method, path, body=None, *, as_person=None, role="member"):
        deadline = time.monotonic() + _GIVE_UP_SECONDS
        while time.monotonic() < deadline and not self.is_closed:
            headers = self.headers
            if as_person:
                claims = {"org_id": as_person.org, "user_id": as_person.id, "role": role}
                headers = {"Authorization": f"Bearer {self.call('POST', '/v1/tokens', claims).json()['token']}"}
            try:
                response = self.client.request(method, next(self.urls) + path, json=body, headers=headers)
            except httpx.TransportError:
                self.retries["no answer"] += 1
            else:
                if response.is_success:
                    return response
                assert response.status_code == 429 or response.is_server_error, f"{path}: {response.text}"
                self.retries[response.status_code] += 1
            time.sleep(0.3)
        raise TimeoutError(f"{method} {path} was never acknowledged")

    def send(self, actions):
        """Returns at once, with a future for each lane."""
        return [
            lane.submit(self._play, [a for a in actions if zlib.crc32(a.person.id.encode()) % _LANES == number])
            for number, lane in enumerate(self.lanes)
        ]

    def _play(self, actions):
        for kind, group in itertools.groupby(actions, key=lambda action: action.kind):
            run = list(group)
            if kind == "turn":
                for start in range(0, len(run), _BATCH):
                    self.call("POST", "/v1/turns/batch", {"turns": [a.body for a in run[start : start + _BATCH]]})
                continue
            for action in run:
                if kind == "commitment":
                    self.call("POST", "/v1/commitment-events", action.body)
                elif kind == "erase":
                    self.call("POST", "/v1/me/erase", as_person=action.person)
                else:
                    switches = {"memory": True, "chat_search": True}
                    self.call("PATCH", "/v1/me/settings", switches, as_person=action.person)
