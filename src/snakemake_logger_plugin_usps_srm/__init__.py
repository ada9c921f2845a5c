"""`snakemake --logger usps-srm`: a progress bar in place of the log.

Snakemake finds a logger by this package's name, and imports it at every start.
"""

import logging
import sys

from snakemake_interface_logger_plugins.base import LogHandlerBase


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        from usps_srm.cli.screen import SCREEN

        given = self.common_settings
        flags = given.verbose, given.printshellcmds, given.show_failed_logs, given.debug_dag
        self.screen = SCREEN
        self.screen.is_shown = not (given.dryrun or any(flags))

    def emit(self, record: logging.LogRecord) -> None:
        try:
            if (text := self.format(record)) and self.common_settings.dryrun:
                print(text, file=sys.stdout)
            elif text:
                self.screen.hear(record, text)
        except Exception:  # as all of logging's handlers do
            self.handleError(record)

    def close(self) -> None:
        self.screen.close()
        super().close()
