"""Finds the changes between two OpenAPI or AsyncAPI documents that would break a caller.

What callers send may only get looser, and what they read may only get tighter. The exceptions are new fields and new
enum values in what they read, which callers are told to expect.
"""

from collections.abc import Iterator

_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")


def _resolved(document, node):
    while "$ref" in node:
        target = document
        for step in node["$ref"].removeprefix("#/").split("/"):
            target = target[step]
        node = target | {name: value for name, value in node.items() if name != "$ref"}
    return node


def _variants(document, schema):
    schema = _resolved(document, schema if isinstance(schema, dict) else {})
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return [variant for choice in choices for variant in _variants(document, choice)]
    return [schema]


def _values(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum")


def _holds(wide, narrow):
    return wide.get("type") in (None, narrow.get("type")) or (wide["type"], narrow.get("type")) == ("number", "integer")


class _Comparison:
    def __init__(self, old, new):
        self.old, self.new, self._open = old, new, set()

    def schemas(self, where, old, new, sent) -> Iterator[str]:
        if (pair := (repr(old), repr(new), sent)) in self._open:
            return
        self._open.add(pair)
        olds, news = _variants(self.old, old), _variants(self.new, new)
        for variant in olds if sent else news:
            pairs = [(variant, n) for n in news if _holds(n, variant)] if sent else []
            pairs += [] if sent else [(o, variant) for o in olds if _holds(o, variant)]
            unmatched = [f"{where}: {'no longer takes' if sent else 'may now be'} {variant.get('type', 'anything')}"]
            yield from min((list(self._variant(where, *pair, sent)) for pair in pairs), key=len, default=unmatched)
        self._open.remove(pair)

    def _variant(self, where, old, new, sent):
        yield from (self._stricter if sent else self._looser)(where, old, new)
        for name, schema in old.get("properties", {}).items():
            if name not in new.get("properties", {}):
                yield f"{where}.{name}: removed"
            else:
                yield from self.schemas(f"{where}.{name}", schema, new["properties"][name], sent)
        for part in ("items", "additionalProperties"):
            if isinstance(old.get(part), dict) or isinstance(new.get(part), dict):
                yield from self.schemas(f"{where}[]", old.get(part), new.get(part), sent)

    def _stricter(self, where, old, new):
        for name in sorted(set(new.get("required", ())) - set(old.get("required", ()))):
            yield f"{where}.{name}: now required"
        if _values(new) is not None and (_values(old) is None or any(v not in _values(new) for v in _values(old))):
            yield f"{where}: takes fewer values"
        for bound in (*_UPPER_BOUNDS, *_LOWER_BOUNDS):
            tighter = min if bound in _UPPER_BOUNDS else max
            if bound in new and (bound not in old or tighter(old[bound], new[bound]) != old[bound]):
                yield f"{where}: {bound} is stricter"
        for rule in ("pattern", "format"):
            if rule in new and new[rule] != old.get(rule):
                yield f"{where}: {rule} changed"
        if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
            yield f"{where}: now refuses unknown fields"

    def _looser(self, where, old, new):
        for name in sorted(
            set(old.get("required", ())) & set(new.get("properties", ())) - set(new.get("required", ()))
        ):
            yield f"{where}.{name}: may now be absent"
        if "format" in old and new.get("format") != old["format"]:
            yield f"{where}: format changed"
        if _values(old) and _values(new) and any(value not in _values(new) for value in _values(old)):
            yield f"{where}: a value was removed or renamed"

    def contents(self, where, old, new, sent):
        for media_type, content in old.get("content", {}).items():
            if media_type not in new.get("content", {}):
                yield f"{where}: {media_type} removed"
            else:
                yield from self.schemas(where, content.get("schema"), new["content"][media_type].get("schema"), sent)

    def operations(self, where, old, new):
        olds, news = _parameters(self.old, old), _parameters(self.new, new)
        yield from (f"{where} {name}: removed" for name in olds if name not in news)
        for name, parameter in news.items():
            if parameter.get("required") and not olds.get(name, {}).get("required"):
                yield f"{where} {name}: now required"
            if name in olds:
                yield from self.schemas(f"{where} {name}", olds[name]["schema"], parameter["schema"], True)
        old_body, new_body = old.get("requestBody", {}), new.get("requestBody", {})
        if new_body.get("required") and not old_body.get("required"):
            yield f"{where} body: now required"
        yield from self.contents(f"{where} body", old_body, new_body, True)
        for status, answer in old["responses"].items():
            if status not in new["responses"]:
                yield f"{where} {status}: removed"
            else:
                yield from self.contents(f"{where} {status}", answer, new["responses"][status], False)

    def paths(self):
        for path, operations in self.old.get("paths", {}).items():
            for method, operation in operations.items():
                if (current := self.new["paths"].get(path, {}).get(method)) is None:
                    yield f"{method.upper()} {path}: removed"
                else:
                    yield from self.operations(f"{method.upper()} {path}", operation, current)

    def channels(self):
        for name, channel in self.old.get("channels", {}).items():
            if name not in self.new["channels"]:
                yield f"{name}: removed"
                continue
            [old], [new] = channel["messages"].values(), self.new["channels"][name]["messages"].values()
            sent = self.old["operations"][name]["action"] == "receive"
            yield from self.schemas(name, old["payload"], new["payload"], sent)


def _parameters(document, operation):
    parameters = (_resolved(document, parameter) for parameter in operation.get("parameters", ()))
    return {f"{parameter['in']} {parameter['name']}": parameter for parameter in parameters}


def breaking_changes(old, new) -> list[str]:
    comparison = _Comparison(old, new)
    return [*comparison.paths(), *comparison.channels()]
