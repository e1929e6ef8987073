import re

import pytest


@pytest.fixture
def run(project, new_database):
    """Run cases from `sides.match`, with a new empty database for each connection that they name."""

    def run(*cases, settings="", sheets=None):
        for name in sorted({name for case in cases for name in re.findall(r"\((\w+_\d)\):", case[0])}):
            settings += f"\n[connections.{name}]\nurl = '{new_database(name.partition('_')[0])}'\n"
            settings += 'timezone = "Europe/Berlin"\n' * ("berlin" in name)
        project.settings(settings)
        for name, text in {name: text for case in cases for name, text in case.files.items()}.items():
            project.file(name, text)
        return project.run(*cases, sheets=sheets)

    return run
