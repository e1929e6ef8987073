"""The outputs of a run besides the copy. Each is vetted before the run, and none that fails stops the others."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path

from xltest.api.output_files import set_aside, vet_folder, vet_report, write_report
from xltest.model.problems import CannotRun
from xltest.model.results import Run
from xltest.runner import EvidenceSink, with_cells_scrubbed
from xltest.settings import Settings
from xltest.workspace import Scratch, Workspace


class Delivery:
    def __init__(
        self,
        settings: Settings,
        files: Mapping[str, Path],
        evidence: Path | None,
        email: bool,
        taken: Collection[Path | None],
    ) -> None:
        self._settings = settings
        self._files = files
        self._email = email
        self.evidence: EvidenceSink | None = None
        for flag, path in files.items():
            vet_report(flag, path, [*taken, *(files[other] for other in files if other != flag)])
        if evidence:
            from xltest.reports import evidence_files

            vet_folder(evidence, "Give --evidence a folder that you can write to.")
            self.evidence = partial(evidence_files.write, evidence)
        if email:
            from xltest.reports import mail

            mail.vet(settings)
        if settings.log:
            from xltest.reports import log_table

            log_table.vet(settings)

    def deliver(self, run: Run, copy: Path | None) -> list[str]:
        """Gives a message for each output that failed."""
        run = with_cells_scrubbed(run, self._settings.secrets)
        tasks: list[Callable[[], None]] = [partial(self._write, flag, run) for flag in self._files]
        if self._settings.log:
            tasks.append(partial(self._log, run))
        if self._email:
            from xltest.reports import mail

            tasks.append(partial(mail.send, run, self._settings, copy))
        faults = []
        for task in tasks:
            try:
                task()
            except CannotRun as error:
                faults.append(self._settings.secrets.scrub(str(error)))
        return faults

    def _write(self, flag: str, run: Run) -> None:
        if flag == "--json":
            from xltest.reports.json import run_json as render
        elif flag == "--junit":
            from xltest.reports.junit import junit_xml as render
        else:
            from xltest.reports.html import html_page as render
        try:
            write_report(self._files[flag], render(run))
        except CannotRun:
            set_aside([self._files[flag]], ())
            raise

    def _log(self, run: Run) -> None:
        from xltest.reports import log_table

        with Scratch() as scratch, Workspace(scratch) as space:
            log_table.append(run, self._settings, space)
