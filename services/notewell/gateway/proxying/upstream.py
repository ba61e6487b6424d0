"""The model provider behind the proxy. Only the operator says where it is and which key it gets."""

from collections.abc import Mapping

import httpx
from pydantic import AnyHttpUrl, Field, SecretStr

from notewell.shared.config import FromEnvironment

# No other header leaves: the rest could name the person, or hold the platform key.
_FORWARDED = ("accept", "user-agent", "openai-beta", "traceparent")
_WITHHELD = frozenset(
    {
        *(b"connection", b"keep-alive", b"transfer-encoding", b"trailer", b"upgrade", b"alt-svc"),
        *(b"content-length", b"content-encoding", b"date", b"server", b"set-cookie", b"strict-transport-security"),
        # A client would follow a redirect with its own headers.
        b"location",
    }
)
_CONNECT_SECONDS = 10


class ProxyConfig(FromEnvironment):
    proxy_upstream_url: AnyHttpUrl | None = None
    proxy_upstream_key: SecretStr | None = None
    proxy_upstream_seconds: float = Field(600, gt=0)
    proxy_context_seconds: float = Field(1, gt=0)
    proxy_context_tokens: int = Field(1500, ge=0, le=200_000)


class Upstream:
    def __init__(self, config: ProxyConfig) -> None:
        self._base = httpx.URL(str(config.proxy_upstream_url))
        self._headers = {"content-type": "application/json", "accept-encoding": "identity"}
        if key := config.proxy_upstream_key:
            self._headers["authorization"] = f"Bearer {key.get_secret_value().strip()}"
        self._http = httpx.AsyncClient(
            timeout=httpx.Timeout(config.proxy_upstream_seconds, connect=_CONNECT_SECONDS),
            # A stream holds its connection for as long as the model talks, so a cap would queue chats.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=64),
        )

    async def open(self, method: str, path: str, given: Mapping[str, str], body: bytes = b"") -> httpx.Response:
        """Returns at the head of the answer. Built apart from the client, a request gets none of its cookies."""
        url = self._base.copy_with(path=self._base.path.rstrip("/") + path)
        headers = {name: given[name] for name in _FORWARDED if name in given} | self._headers
        request = httpx.Request(method, url, headers=httpx.Headers(headers, encoding="latin-1"), content=body)
        return await self._http.send(request, stream=True)

    async def close(self) -> None:
        await self._http.aclose()


def passed_on(response: httpx.Response) -> list[tuple[bytes, bytes]]:
    return [(name.lower(), value) for name, value in response.headers.raw if name.lower() not in _WITHHELD]
