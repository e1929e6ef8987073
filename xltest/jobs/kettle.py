"""Pentaho Kettle: jobs through kitchen, transformations through pan."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from msgspec.structs import replace

from xltest.jobs import arguments
from xltest.jobs.output import Output
from xltest.jobs.tool import Finished, Tool, failed_with
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.settings.jobs import KettleJob, figure_name
from xltest.workspace import Workspace

_EXIT_CODES = {
    1: "there were errors during processing",
    2: "an unexpected error occurred while it loaded or ran",
    3: "the transformation could not be prepared",
    6: "Kettle only showed its version",
    7: "it could not be loaded from its file or the repository",
    8: "a step or plugin could not be loaded",
    9: "Kettle did not accept its command line",
}
_LOGGED = r"^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d(?:\.\d+)? - "
# The words before the brackets are translated. The number after the step's name tells its copies apart.
_STEP = _LOGGED + r"(.+?)\.\d+ - [^(\n]*\(I=(\d+), O=(\d+), R=(\d+), W=(\d+), U=(\d+), E=(\d+)\)"
_COUNTS = ("input", "output", "read", "written", "updated", "errors")


class Kettle(Tool[KettleJob]):
    def templates(self) -> Iterable[str]:
        return self.job.parameters.values()

    def perform(self, space: Workspace) -> Finished:
        job = self.job
        script = "pan" if job.transformation or job.file.lower().endswith(".ktr") else "kitchen"
        program = self.program(str(Path(job.home, script + (".bat" if arguments.WINDOWS else ".sh"))))
        limit = arguments.limit_for(program)
        values = [f"-param:{name}={self.parameters.fill(template, limit)}" for name, template in job.parameters.items()]
        environment = {"KETTLE_USER": job.user, "KETTLE_PASSWORD": job.password} if job.user else {}
        steps: list[str] = []
        declared: list[str] = []
        if job.file:
            command = [*program, _option("file", str(self.folder / job.file))]
            declared, steps = self._read_file()
        else:
            named = _option("job", job.job) if job.job else _option("trans", job.transformation)
            command = [*program, _option("rep", job.repository), _option("dir", job.directory), named]
            if job.parameters:
                listing = self.execute([*command, "-listparam"], space, environment).output
                declared = [match[1] for match in listing.matches(r"^Parameter: (.+?)=")]
                if not declared:
                    raise listing.explaining(f"Kettle listed no parameters for '{job.job or job.transformation}'.")
        for name in job.parameters:
            if name not in declared:
                raise CannotCheck(
                    f"{job.file or job.job or job.transformation} declares no parameter '{name}', so Kettle would "
                    f"ignore it. {did_you_mean(name, declared) or 'Declare it in its properties in Spoon.'}"
                )
        finished = self.execute([*command, _option("level", "Basic"), *values], space, environment)
        if not finished.exit_code and not any(finished.output.matches(_LOGGED)):
            raise finished.output.unrecognised(f"{script} printed no line of a Kettle log")
        figures = _figures(finished.output, [] if finished.exit_code else steps)
        return replace(finished, failure=failed_with(finished.exit_code, _EXIT_CODES), figures=figures)

    def _read_file(self) -> tuple[list[str], list[str]]:
        """The parameters that the file declares, and its steps."""
        try:
            root = ElementTree.parse(self.folder / self.job.file).getroot()
        except (OSError, ValueError, LookupError, ElementTree.ParseError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise CannotCheck(f"The job '{self.name}' cannot read {self.job.file}: {reason}.") from error
        parameters = [*root.findall("parameters/parameter/name"), *root.findall("info/parameters/parameter/name")]
        return [name.text or "" for name in parameters], [name.text or "" for name in root.findall("step/name")]


def _option(name: str, value: str) -> str:
    return f"/{name}:{value}" if arguments.WINDOWS else f"-{name}={value}"


def _figures(output: Output, steps: Iterable[str]) -> dict[str, str]:
    """Each step's counts, added up over its copies and over every time that it ran."""
    counts: Counter[str] = Counter()
    for match in output.matches(_STEP):
        step, *numbers = match.groups()
        counts.update({figure_name(f"{step}.{name}"): int(n) for name, n in zip(_COUNTS, numbers, strict=True)})
        counts["errors"] += int(numbers[-1])
    if counts:
        # A step that handled no row prints nothing. With no line at all, it may be the log that is not understood.
        counts.update({figure_name(f"{step}.{name}"): 0 for step in steps for name in _COUNTS})
    return {name: str(count) for name, count in counts.items()}
