"""Read .ini files, where each section is a row and its keys are the columns."""

import configparser
from pathlib import Path

from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import Table
from xltest.sources.files import register
from xltest.sources.files.documents import rows_of_fields
from xltest.sources.files.text_files import decoded
from xltest.workspace import Workspace


def read(path: Path, options: Options, space: Workspace) -> Table:
    ini = configparser.ConfigParser(interpolation=None)
    try:
        ini.read_string("".join(decoded(path, options.encoding)))
    except configparser.Error:
        raise CannotCheck(f"{path.name} is not an INI file.") from None
    return rows_of_fields(lambda: (dict(ini[name]) for name in ini.sections()), path.name, space)


register(read, ".ini")
