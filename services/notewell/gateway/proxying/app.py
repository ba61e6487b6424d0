"""Wires the proxy."""

from dataclasses import dataclass

from notewell.gateway.call import Gateway
from notewell.gateway.proxying.remembering import Remembering
from notewell.gateway.proxying.upstream import ProxyConfig, Upstream
from notewell.shared.errors import SetupError


@dataclass(frozen=True)
class Proxy:
    upstream: Upstream
    memory: Remembering


def start(gateway: Gateway) -> Proxy | None:
    """None until the operator names an upstream."""
    config, runtime = ProxyConfig.load(), gateway.runtime
    if config.proxy_upstream_url is None:
        return None
    if (key := config.proxy_upstream_key) and key.get_secret_value().strip() in runtime.config.platform_keys:
        raise SetupError("NOTEWELL_PROXY_UPSTREAM_KEY is the platform key, which must never reach a model provider.")
    proxy = Proxy(Upstream(config), Remembering(gateway, config))
    runtime.stack.push_async_callback(proxy.upstream.close)
    runtime.stack.push_async_callback(proxy.memory.drain)
    return proxy
