"""Settings. `workflow/schemas/config.schema.yaml` alone defines them and their defaults."""

from typing import Any

import yaml

from linmed.core.bundle import WORKFLOW

SCHEMA: dict[str, Any] = yaml.safe_load(
    (WORKFLOW / "schemas" / "config.schema.yaml").read_text(encoding="utf-8")
)
SETTINGS: dict[str, dict[str, Any]] = SCHEMA["properties"]
DEFAULTS: dict[str, Any] = {name: setting["default"] for name, setting in SETTINGS.items()}
READING = (
    "scale",
    "value_column",
    "sample_column",
    "unlisted",
    "position_unit",
    "test_channel",
    "probe_map",
)


def option_name(setting: str) -> str:
    """Return a setting's name on the command line."""
    return "INPUT" if setting == "inputs" else "--" + setting.replace("_", "-")
