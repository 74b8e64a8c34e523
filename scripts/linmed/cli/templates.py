"""The files that `linmed init` writes."""

import json
import textwrap

from linmed.core.settings import SETTINGS


def config_template() -> str:
    """Return a config that describes every setting, and shows its default as a comment."""
    chosen = {"samples": "samples.tsv", "out": SETTINGS["out"]["default"]}
    blocks = ["# Paths start from this file's folder. Remove a `#` to change a setting."]
    for name, setting in SETTINGS.items():
        text = textwrap.fill(described(name), 100, initial_indent="# ", subsequent_indent="# ")
        default = json.dumps(setting["default"])
        blocks.append(
            f"{text}\n{name}: {chosen[name]}" if name in chosen else f"{text}\n# {name}: {default}"
        )
    return "\n\n".join(blocks) + "\n"


def sheet_template() -> str:
    """Return a sample sheet to fill in."""
    return "sample\tsource\tsex\treference_sex\tdye_swap\tnormal\texclude\n"


def described(name: str) -> str:
    """Return a setting's description, with its choices."""
    choices = ", ".join(filter(None, SETTINGS[name].get("enum", [])))
    return f"{SETTINGS[name]['description']}" + (f" One of {choices}." if choices else "")
