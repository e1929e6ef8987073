"""What an environment takes over from the rest of the settings."""

import pytest


@pytest.mark.parametrize(
    ("override", "verdict"),
    [
        ('url = "OTHER"', "Error"),
        ("connect_args = { timeout = 5 }", "Error"),
        ('init_sql = "select 1"', "Error"),
        ("writable = false", "Error"),
        ('url = "OTHER"\nwritable = true', "Pass"),
        ('url = "SAME"', "Pass"),
        ('timezone = "Europe/Oslo"', "Pass"),
    ],
)
def test_leave_to_write_stays_with_its_database(project, new_database, override, verdict):
    same, other = (new_database("sqlite", "create table t (id integer)") for _ in range(2))
    override = override.replace("OTHER", other).replace("SAME", same)
    project.settings(f"[environments.live.connections.target]\n{override}", writable=True, target=same)
    [result] = project.run(("SQL: delete from t", "Succeeds"), env="live")
    assert result.verdict == verdict
    assert ("under [environments.live.connections.target]" in result.actual) == (verdict == "Error")


@pytest.mark.parametrize("masks", ['["iban"]', "[]"])
def test_an_environment_adds_to_the_masks(project, masks):
    project.file("staff.csv", "name,pin,iban\nAda,p-7731,i-5520\n")
    project.settings(f'mask = ["pin"]\n[environments.live]\nmask = {masks}')
    shown = repr(project.run(("File: staff.csv", "No rows"), env="live")[0].tables)
    assert ("Ada" in shown, "p-7731" in shown, "i-5520" in shown) == (True, False, masks == "[]")
