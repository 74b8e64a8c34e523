"""How the SLURM profile learns that a job has ended."""

import re
import subprocess

from linmed.core.errors import InputError

LONGEST_PAUSE = 200  # seconds between two of the executor's checks, with a margin


def status_command() -> str:
    """Return `sacct` where it works, and otherwise `squeue` if that remembers jobs long enough.

    The executor takes a job that has left `squeue` for a running one, and would wait for ever.
    """
    if _output("sacct -X --parsable2 --clusters all --noheader --name linmed") is not None:
        return "sacct"
    age = re.search(r"^MinJobAge\s*=\s*(\d+)", _output("scontrol show config") or "", re.MULTILINE)
    if age and 0 < int(age[1]) < LONGEST_PAUSE:
        raise InputError(
            f"sacct does not work here and squeue forgets jobs after {age[1]} s, so their end "
            f"could go unseen. Ask for a MinJobAge of {LONGEST_PAUSE} or more, or submit linmed "
            "as one job, without --profile."
        )
    return "squeue"


def _output(command: str) -> str | None:
    try:
        return subprocess.run(
            command.split(), capture_output=True, text=True, timeout=60, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
