"""xltest as a new user gets it: installed by pip in a clean environment, and run far from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import servers
from tests.support import ROOT, needed

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="downloads packages: set CI=true to run it")


def call(*command, cwd, code=0):
    env = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_a_new_user_installs_it_and_tests_a_migration(tmp_path, new_database):
    """One story, since each install takes a while."""
    programs = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    pip, xltest = programs / "pip", programs / "xltest"
    call(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    call(pip, "wheel", "--no-deps", ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("xltest-*.whl")
    call(pip, "install", wheel, cwd=tmp_path)

    call(xltest, "init", "first", cwd=tmp_path)
    call(xltest, "run", "first/cases.xlsx", "--html", "page.html", "--junit", "junit.xml", cwd=tmp_path)
    shutil.copytree(ROOT / "samples/products", tmp_path / "elsewhere")
    assert "Fail" not in call(xltest, "run", tmp_path / "elsewhere/cases.xlsx", cwd=Path(tmp_path.anchor))

    tables = [
        statement
        for number in range(10)
        for statement in (
            f"create table t{number} (id integer primary key, name varchar(9) not null, amount decimal(9,2), day date)",
            f"insert into t{number} values (1, 'Peña', 7.50, '2026-03-01'), (2, 'O''Neil', null, null)",
        )
    ]
    source, target = new_database("postgres", *tables), new_database("mariadb", *tables)
    both = ["--db", f"source={source}", "--db", f"target={target}"]
    assert "[postgres]" in call(xltest, "generate", "--db", source, cwd=tmp_path, code=2)

    with needed():
        git = servers.program("git", "git")
    call(git, "clone", "--quiet", ROOT, "clone", cwd=tmp_path)
    call(pip, "uninstall", "--yes", "xltest", cwd=tmp_path)
    call(pip, "install", f"git+{(tmp_path / 'clone').as_uri()}", cwd=tmp_path)
    call(xltest, "init", "second", cwd=tmp_path)
    call(xltest, "run", "second/cases.xlsx", cwd=tmp_path)

    call(pip, "install", ".[postgres,mysql]", cwd=tmp_path / "clone")
    call(xltest, "generate", "-o", "cases.xlsx", *both, cwd=tmp_path)
    call(xltest, "run", "cases.xlsx", *both, cwd=tmp_path)
    servers.execute(target, "update t7 set amount = 7.51 where id = 1")
    assert "t7" in call(xltest, "run", "cases.xlsx", *both, cwd=tmp_path, code=1)
