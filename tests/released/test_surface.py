"""What programs can rely on: names, parameters, defaults, flags, routes and form fields.

Run as a script, this adds today's surface to `surface.json`, for a release.
"""

import dataclasses
import inspect
import json
import re
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

import bayesrank as br
from bayesrank.cli.main import build_parser
from bayesrank.web.app import create_app
from bayesrank.web.fields import FIELDS

PINNED = Path(__file__).with_name("surface.json")
RETURNED = Path(__file__).parents[2] / "docs" / "api" / "returned.rst"


def parameters(function):
    found = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        positional = parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        place = f"position {position}" if positional else parameter.kind.description
        required = parameter.default is parameter.empty
        found[parameter.name] = place if required else f"{place}, default {parameter.default!r}"
    return found


def members(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    found = {field.name: "attribute" for field in fields}
    for base in kind.__mro__:
        for name in vars(base) if base.__module__.startswith("bayesrank") else ():
            member = getattr(kind, name)
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            if not name.startswith(("_", "rv_")):
                found.setdefault(name, parameters(member) if is_method else "attribute")
    if issubclass(kind, Exception):
        found["bases"] = {base.__name__: "base" for base in kind.__mro__[1:]}
    return found


def describe(thing):
    if isinstance(thing, ModuleType):
        return {name: describe(getattr(thing, name)) for name in thing.__all__}
    if isinstance(thing, type):
        return members(thing)
    return parameters(thing) if callable(thing) else "attribute"


def commands():
    (parsers,) = (a.choices for a in build_parser()._actions if isinstance(a.choices, dict))
    return {
        command: {
            flag: {
                "takes": str(action.nargs),
                "required": str(action.required),
                **{str(choice): "choice" for choice in action.choices or ()},
            }
            for action in parser._actions
            for flag in action.option_strings or [action.dest]
        }
        for command, parser in parsers.items()
    }


def routes():
    rules = create_app().url_map.iter_rules()
    return {f"{verb} {r.rule}": "route" for r in rules for verb in r.methods & {"GET", "POST"}}


def lines(tree, path=()):
    if isinstance(tree, str):
        return [f"{' / '.join(path)}: {tree}"]
    return [" / ".join(path), *(x for key in tree for x in lines(tree[key], (*path, key)))]


def surface():
    returned = map(resolve_name, re.findall(r"autoclass:: (\S+)", RETURNED.read_text("utf-8")))
    fields = {f.name: dict.fromkeys(f.choices or (), "choice") for f in FIELDS}
    tree = {
        "br": describe(br),
        "returned": {kind.__name__: members(kind) for kind in returned},
        "command": commands(),
        "page": {**routes(), **fields},
    }
    return set(lines(tree)[1:])


def test_the_released_surface_is_all_there():
    assert sorted(set(json.loads(PINNED.read_text("utf-8"))) - surface()) == []


if __name__ == "__main__":
    earlier = json.loads(PINNED.read_text("utf-8")) if PINNED.exists() else []
    PINNED.write_text(json.dumps(sorted({*earlier, *surface()}), indent=0) + "\n", "utf-8")
