"""Turn the run.json of an earlier run back into a config."""

import os
from pathlib import Path
from typing import Any

from linmed.core.checksum import sha256
from linmed.core.errors import InputError
from linmed.core.settings import SETTINGS
from linmed.pipeline.config import Config, as_list, check_config


def repeated_config(record: dict[str, Any], path: Path, options: Config) -> dict[str, Any]:
    """Return the settings that `options` do not replace, if their files are as they were."""

    def found(old: str) -> str:
        """Follow a study that has moved together with its results."""
        if not Path(old).is_absolute() or Path(old).exists():
            return old
        return os.path.normpath(path.absolute().parent / os.path.relpath(old, was["out"]))

    was = record["config"]
    config = {name: value for name, value in was.items() if name not in options} | {"out": "."}
    if config.get("inputs"):  # a folder stands for the files that it had then
        remote = [source for source in config["inputs"] if not Path(source).is_absolute()]
        config["inputs"] = remote + record["arrays"]
    files = [] if {"inputs", "samples"} & options.keys() else list(record["arrays"])
    for name, value in config.items():
        if SETTINGS.get(name, {}).get("format") in ("file", "source") and value:
            files += as_list(value)
            config[name] = list(map(found, value)) if isinstance(value, list) else found(value)

    for old in filter(lambda file: Path(file).is_absolute(), dict.fromkeys(files)):
        file = Path(found(old))
        if not file.is_file() or sha256(file) != record["inputs"][old]:
            raise InputError(
                f"{old} has changed or gone since {path} was written, so that run cannot be "
                "repeated. Restore the file, or name the inputs on the command line."
            )
    return check_config(config, path.parent, str(path))
