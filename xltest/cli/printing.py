"""Print a command's lines or its refusal, and show progress while it works."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import TYPE_CHECKING

import typer

from xltest.model.problems import CannotRun
from xltest.model.verdicts import ExitCode

if TYPE_CHECKING:
    from xltest.runner.schedule import Progress

QUIET_SECONDS = 1.0  # A run shorter than this shows no bar.


def show(lines: Iterable[str]) -> None:
    # A reader that has gone, as `| head` does, must not change the exit code.
    with suppress(OSError):
        typer.echo("\n".join(lines))


def complain(message: str) -> None:
    from xltest.reports.wording import printable

    with suppress(OSError):
        typer.echo(f"xltest: {printable(message)}", err=True)


@contextmanager
def exiting() -> Iterator[None]:
    try:
        yield
    except CannotRun as error:
        complain(str(error))
        raise typer.Exit(ExitCode.CANNOT_RUN) from None
    except KeyboardInterrupt:
        raise typer.Exit(ExitCode.INTERRUPTED) from None
    except Exception as error:
        # Python's own exit code would be 1, which says that a row failed.
        complain(f"stopped by an unexpected {type(error).__name__}: {error}")
        raise typer.Exit(ExitCode.CANNOT_RUN) from None


@contextmanager
def progress_bar() -> Iterator[Callable[["Progress"], None] | None]:
    started = time.monotonic()
    with ExitStack() as stack:
        bar = cache(partial(_start_bar, stack))

        def report(progress: "Progress") -> None:
            if time.monotonic() - started > QUIET_SECONDS:
                read = f", {progress.rows_read:,} rows read" if progress.rows_read else ""
                bar()(completed=progress.done, total=progress.total, description=", ".join(progress.running) + read)

        yield report if sys.stderr.isatty() else None


def _start_bar(stack: ExitStack) -> Callable[..., None]:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    )
    return partial(stack.enter_context(bar).update, bar.add_task(""))
