"""Check a config, fill in its defaults, and make its paths absolute."""

import difflib
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from linmed.core.bundle import RESOURCES
from linmed.core.errors import InputError
from linmed.core.settings import DEFAULTS, SETTINGS, option_name
from linmed.fetch.sources import is_remote

Config = Mapping[str, Any]
Source = str | os.PathLike[str]
CONFIG_FILE = "config/config.yaml"
DEMO_CONFIG = RESOURCES / "demo" / "config.yaml"


def read_config(path: Path) -> dict[str, Any]:
    """Return what a YAML or JSON file holds."""
    try:
        content = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InputError(f"--config {path}: {error.strerror}. Check the path.") from None
    except yaml.YAMLError as error:
        problem = " ".join(str(error).replace('"<byte string>"', "the file").split())
        raise InputError(f"{path} is not valid YAML: {problem}") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold `setting: value` lines; `linmed init` writes some.")
    return content or {}


def check_config(given: Mapping[str, Any], folder: Path, file: str | None = None) -> dict[str, Any]:
    """Return the given settings, typed and with paths taken from `folder`.

    Errors name `file`, or the command-line option if there is no file.
    """
    checked = {}
    for name, value in given.items():
        if name not in SETTINGS:
            close = difflib.get_close_matches(str(name).lower(), SETTINGS, n=1)
            cure = f"Did you mean `{close[0]}`?" if close else f"Use: {', '.join(SETTINGS)}."
            raise InputError(f"{f'{file}: ' if file else ''}`{name}` is not a setting. {cure}")
        if value is None:
            continue
        setting = SETTINGS[name]
        place = f"{file}, `{name}`" if file else option_name(name)
        value = _typed(value, setting)
        if error := next(jsonschema.Draft202012Validator(setting).iter_errors(value), None):
            raise InputError(f"{place}: {error.message}. {setting['description']}")
        if kind := setting.get("format"):
            paths = [_located(text, kind, folder, place) for text in as_list(value)]
            value = paths if isinstance(value, list) else paths[0]
        checked[name] = value
    return checked


def resolve(given: Mapping[str, Any], file: str | None = None) -> dict[str, Any]:
    """Return every setting, checked. Lists are sorted, since their order must not matter."""
    out = DEFAULTS["out"] if given.get("out") is None else given["out"]
    config = DEFAULTS | check_config({**given, "out": out}, Path.cwd(), file)
    return {
        name: sorted(set(value)) if isinstance(value, list) else value
        for name, value in config.items()
    }


def as_list(value: Any) -> list[Any]:
    """Return a setting that holds no, one or many values as a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _typed(value: Any, setting: Mapping[str, Any]) -> Any:
    """Convert what people type to the setting's type. What does not convert is left to fail."""
    kind = next(iter(as_list(setting.get("type"))), None)
    if kind == "array":
        is_many = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
        items = list(value) if is_many else [value]
        if setting["items"]["type"] == "number":
            items = [part for item in items for part in str(item).split(",")]
        return [_typed(item, setting["items"]) for item in items]
    if "enum" in setting:
        choices = {str(choice).lower(): choice for choice in setting["enum"] if choice}
        return choices.get(str(value).lower(), value)
    if kind in ("number", "integer"):
        try:
            number = (float if kind == "number" else int)(str(value))
        except ValueError:
            return value
        return number if math.isfinite(number) else str(value)
    if kind == "boolean":
        return {"true": True, "false": False}.get(str(value).lower(), value)
    is_text = type(value) in (int, float) or isinstance(value, os.PathLike)  # as in `out: 2024`
    return str(value) if is_text else value


def _located(text: str, kind: str, folder: Path, place: str) -> str:
    if not text:
        raise InputError(f"{place} is empty. Give a path.")
    beside = folder / os.path.expanduser(text)  # noqa: PTH111, as Path's raises on `~name`
    if kind == "source" and not beside.exists() and is_remote(text):
        return text
    path = Path(os.path.abspath(beside))  # noqa: PTH100, since a link's own name names its sample
    if kind == "folder":
        if path.exists() and not path.is_dir():
            raise InputError(f"{place}: {path} is a file. Name a folder.")
    elif not path.exists():
        close = difflib.get_close_matches(path.name, [p.name for p in path.parent.glob("*")], n=1)
        cure = f"Did you mean {close[0]}?" if close else "Check the path."
        raise InputError(f"{place}: {path} does not exist. {cure}")
    elif not (path.is_file() or (kind == "source" and path.is_dir())):
        raise InputError(f"{place}: {path} is not a regular file. Name a file on disk.")
    return str(path)
