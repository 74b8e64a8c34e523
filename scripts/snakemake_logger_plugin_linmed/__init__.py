"""The Snakemake logger behind `linmed run`: one line for each job. Snakemake finds it by name."""

import logging
import sys
import time
from contextlib import suppress
from typing import ClassVar

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent


class LogHandler(LogHandlerBase):
    """Shows each rule's message on the terminal, and collects jobs and errors for the caller."""

    # Snakemake's own output goes on beside this, into the log.
    writes_to_stream = writes_to_file = needs_rulegraph = False
    has_filter = has_formatter = True
    jobs: ClassVar[list[str]] = []
    errors: ClassVar[list[str]] = []

    def __post_init__(self) -> None:
        self.started = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        message = getattr(record, "rule_msg", None)
        if record.levelno >= logging.ERROR:
            self.errors.append(" ".join((message or record.getMessage()).split()))
        elif message and getattr(record, "event", None) == LogEvent.JOB_INFO:
            self.jobs.append(getattr(record, "rule_name", ""))
            elapsed = f"{time.monotonic() - self.started:6.1f} s "
            with suppress(OSError):  # a closed terminal must not fail the run
                when = "due:" if self.common_settings.dryrun else elapsed
                print(when, message, file=sys.__stderr__, flush=True)
