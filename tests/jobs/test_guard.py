"""Where a workbook's value may stand in a command. Every program here is a stand-in that prints its arguments."""

import shlex

import pytest

REFUSED = [
    ("powershell -ExecutionPolicy Bypass -File ${x}", "other.ps1"),
    ("powershell /ExecutionPolicy Bypass /File ${x}", "other.ps1"),
    ("pwsh -NoProfile -f ${x}", "other.ps1"),
    ("pwsh -File:${x}", "other.ps1"),
    ("pwsh -File steps/${x}.ps1", "../other"),
    ("pwsh -EncodedCommand ${x}", "ZABpAHIA"),
    ("powershell -Command load -File ${x}", "a; b"),
    ("powershell load.ps1 -File ${x}", "a; b"),
    ("powershell -Command '& ${x}'", "other"),
    ("powershell -Command 'iex ${x}'", "other"),
    ("ssh etl load -file ${x}", "a; b"),
    ("ssh etl ${x}", "other"),
    ("ssh -i key -p 22 etl ${x}", "other"),
    ("ssh etl sudo -u etl python3 ${x}", "other.py"),
    ("ssh -o ProxyCommand=${x} etl load", "other"),
    ("ssh etl -- load ${x}", "--purge"),
    ("sudo -E ssh etl load ${x}", "a; b"),
    ("cmd /c load -file ${x}", "a&b"),
    ("cmd /d /c call ${x}", "other.bat"),
    ("cmd /c powershell -File load.ps1 ${x}", "a&b"),
    ("wsl -d Ubuntu ${x}", "other"),
    ("sh -c 'cd etl; ${x}'", "other"),
    ("sh -c 'load \"$(${x})\"'", "other"),
    ("sh -c '$SHELL -c ${x}'", "other"),
    ("sh -c 'echo ${x} | sh'", "other"),
    ("sh -c 'load > ${x}'", "cases.xlsx"),
    ("sh -c -e 'load ${x}'", "a; b"),
    ("bash --rcfile a.sh ${x}", "other.sh"),
    ("su - etl -c 'load ${x}'", "a; b"),
    ("env A=1 ${x}", "other"),
    ("env BASH_ENV=${x} load", "other"),
    ("timeout 10 ${x}", "other"),
    ("docker exec etl sh -c 'load ${x}'", "a; b"),
    ("docker exec -i etl ${x}", "other"),
    ("kubectl -n qa exec etl -- ${x}", "other"),
    ("uv run ${x}", "other.py"),
    ("conda run -n etl ${x}", "other"),
    ("npx -y ${x}", "other"),
    ("python3 -m${x}", "other"),
    ("python3 --new-option value ${x}", "other.py"),
    ("python3 /${x}", "other.py"),
    ("python3 -c 'print(${x})'", "os.environ"),
    ("perl -e 'print 1;' -e 'print ${x}'", "qx/id/"),
    ("node -r setup.js ${x}", "other.js"),
    ("node --eval=${x}", "other"),
    ("java -jar ${x}", "other.jar"),
    ("psql -d dwh -c ${x}", "vacuum"),
    ("psql -f ${x}", "other.sql"),
    ("sqlplus qa @${x}", "other"),
    ("sqlite3 dwh.db ${x}", "vacuum"),
]
ALLOWED = [
    ("powershell -NoProfile -ExecutionPolicy Bypass -File load.ps1 -Name ${x}", "O'Neil; & co"),
    ("pwsh -File steps/${x}.ps1", "orders"),
    ("powershell -Command 'Start-Load -Day ${x}'", "2026-03-01"),
    ("ssh -T -i key etl load -file ${x}", "in/a.csv"),
    ("ssh etl 'cd etl && DAY=${x} ./load.sh ${x} 2>&1 | tee logs/${x}.log'", "2026-03-01"),
    ("cmd /c load.bat ${x}", "2026-03-01"),
    ("bash -euo pipefail load.sh ${x}", "a; b"),
    ("sh -c 'load \"$1\"' sh ${x}", "a; b"),
    ("env DAY=${x} load ${x}", "a b"),
    ("sudo -u etl timeout 10 load ${x}", "a b"),
    ("docker exec -e DAY=${x} etl load ${x}", "a b"),
    ("docker run --rm -e DAY=${x} etl ${x}", "a b"),
    ("kubectl -n ${x} exec etl -- load ${x}", "qa"),
    ("uv run --no-sync load.py ${x}", "a b"),
    ("conda run -n etl python load.py ${x}", "a b"),
    ("python3 -u -X utf8 -m etl --name ${x}", "a b"),
    ("python3 -c 'print(${x})'", "-1.5"),
    ("load --engine duckdb -file ${x}", "a; b"),
    ("java -Xmx2g -Dday=${x} -jar etl.jar ${x}", "a b"),
    ("psql -d ${x} -v day=${x} -f load.sql", "dwh"),
    ("psql -c \"call load('${x}')\"", "2026-03-01"),
    ("sqlplus -S qa @load.sql ${x}", "2026-03-01"),
]


@pytest.fixture
def attempt(project, stand_in):
    def run(line, value):
        program, *arguments = shlex.split(line)
        stand_in(f"bin/{program}", "import sys; print(*sys.argv[1:])")
        words = ", ".join(f"'''{word}'''" for word in (f"bin/{program}", *arguments))
        project.settings(f"[jobs.load]\ncommand = [{words}]")
        return project.run((f'Run: load x="{value}"', "Succeeds"))[0]

    return run


@pytest.mark.parametrize(("line", "value"), REFUSED)
def test_a_cell_is_never_code(attempt, line, value):
    result = attempt(line, value)
    assert (result.verdict, result.output) == ("Error", "")
    assert "The parameter 'x' of 'load' may not" in result.actual


@pytest.mark.parametrize(("line", "value"), ALLOWED)
def test_a_cell_that_is_certainly_data_arrives(attempt, line, value):
    result = attempt(line, value)
    assert result.verdict == "Pass", result.actual
    assert value in result.output
