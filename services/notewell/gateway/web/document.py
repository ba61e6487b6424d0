"""The page's one HTML document, its files, and the policy that they are served under."""

import base64
import hashlib
import html
import json
from pathlib import Path
from string import Template

from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from notewell.gateway.web.config import PageConfig

_HERE = Path(__file__).parent
_STATIC = _HERE / "static"
# Addresses are relative throughout, so that a reverse proxy can put the gateway under any path.
_IMPORT_MAP = json.dumps(
    {
        "imports": {
            "preact": "./static/vendor/preact/preact.mjs",
            "preact/hooks": "./static/vendor/preact/hooks.mjs",
            "htm": "./static/vendor/htm/htm.mjs",
            "lucide": "./static/vendor/lucide/icons.mjs",
        }
    }
)
# Checked on each load, so that an upgrade never leaves a browser with a mix of old and new modules.
_ALWAYS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}


def _policy(origins: list[str]) -> str:
    import_map = base64.b64encode(hashlib.sha256(_IMPORT_MAP.encode()).digest()).decode()
    directives = {
        "default-src": "'none'",
        "script-src": f"'self' 'sha256-{import_map}'",
        **dict.fromkeys(("style-src", "img-src", "font-src", "connect-src"), "'self'"),
        **dict.fromkeys(("base-uri", "form-action", "trusted-types"), "'none'"),
        # With no policy allowed, the browser refuses to turn any string into markup.
        "require-trusted-types-for": "'script'",
        "frame-ancestors": " ".join(origins) or "'none'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in directives.items())


class Document:
    def __init__(self, config: PageConfig) -> None:
        self._config = config
        self._template = Template((_HERE / "index.html").read_text("utf-8"))
        modules = sorted(path.relative_to(_HERE).as_posix() for path in _STATIC.rglob("*.*js"))
        # Otherwise the browser would find the modules one level of imports at a time.
        self._preloads = "".join(f'<link rel="modulepreload" href="{module}">' for module in modules)
        self._headers = _ALWAYS | {"Content-Security-Policy": _policy(config.origins), "Referrer-Policy": "no-referrer"}

    def response(self, *, has_sample: bool) -> Response:
        sign_in_url = self._config.page_sign_in_url
        setup = {"origins": self._config.origins, "signInUrl": sign_in_url and str(sign_in_url), "sample": has_sample}
        text = self._template.substitute(
            import_map=_IMPORT_MAP, preloads=self._preloads, setup=html.escape(json.dumps(setup))
        )
        return HTMLResponse(text, headers=self._headers)


class Files(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=_STATIC)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_ALWAYS)
        return response
