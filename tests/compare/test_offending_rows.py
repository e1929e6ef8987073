"""What a failed comparison says and shows."""

from tests.compare.sides import Side, check, match, rows
from tests.compare.test_pairing import COPY, SHOP


def test_a_failure_gives_counts_and_the_rows_side_by_side(run):
    case = match(SHOP, COPY, "Key: id", tolerance="takings: 1%")
    [result], [masked] = run(case), run(case, settings='mask = ["takings"]')
    assert result.actual == masked.actual == "1 missing, 1 extra, 1 different (takings: 1) of 4 source rows"
    table, per_column = result.tables
    assert table.header == (
        *("Finding", "id", "land (source)", "Land (target)"),
        *("takings (source)", "Takings (target)", "takings variance"),
    )
    assert table.rows == (
        ("Different", "2", "FR", "FR", "200", "210.0", "+10 (5.0%)"),
        ("Missing", "4", "ES", "", "400", "", ""),
        ("Extra", "5", "", "IT", "", "500.0", ""),
    )
    assert table.marked == {(0, 4), (0, 5), (1, 1), (2, 1)}
    assert table.origins[0] == () and table.origins[6] == ("takings", "Takings")
    assert per_column.rows == (("takings", "1", ""),)


def test_evidence_is_capped_but_counts_and_evidence_files_are_not(project, new_database):
    project.settings(source=new_database("duckdb"), target=new_database("duckdb"))
    query = "select 250 - i k, '{}' v from range(250) r(i)"
    case = f"Source: {query.format('a')}\nTarget: {query.format('b')}\nKey: k", "Match"
    table = project.run(case, evidence=project.folder / "evidence")[0].tables[0]
    assert (table.total, [row[1] for row in table.rows]) == (250, [str(k) for k in range(1, 101)])
    assert 251 in [len(each.read_text().splitlines()) for each in (project.folder / "evidence").rglob("*.csv")]


def test_a_column_is_diagnosed_only_if_all_its_differences_agree(run):
    later = ["2026-03-01 10:00:00", "2026-03-01 23:00:00"], ["2026-03-01 12:00:00", "2026-03-02 01:00:00"]
    columns = [
        ("s", *later, "always 2 hours later in the target"),
        ("t", ["ab", "c"], ["AB", "C"], "only by case"),
        ("t", ["ab ", "c"], ["ab", "c  "], "only by trailing spaces"),
        ("t", [" ab", "c"], ["ab", "c\t"], "only by padding"),
        ("t", ["abc", "def"], ["ab", "de"], "cut short in the target"),
        ("t", ["", None], [None, ""], "only by NULL against empty text"),
        ("i", [1, 2], [None, None], "always NULL in the target"),
        ("t", ["a", "b"], [None, None], "always NULL in the target"),
        ("n", ["1.234", "2.005"], ["1.23", "2.01"], "only by rounding"),
        ("n", ["1.54"], ["1.5"], "only by rounding"),
        ("n", ["1.234", "2.5"], ["1.23", "2.6"], ""),
        ("n", ["1.5"], ["7"], ""),
        ("c", ["10:00:00"], ["11:00:00"], "1 hour later in the target"),
        ("c", ["10:00:00", "10:00:00"], ["11:00:00", "12:00:00"], ""),
        ("t", ["2026-03-01", "2026-03-05"], ["2026-02-28", "2026-03-04"], "always 1 day earlier in the target"),
        ("t", ["7.50", "1"], ["7,5", "01"], "only in how the numbers are written"),
        ("t", ["ab", "c"], ["AB", "d"], ""),
    ]
    table = [
        (match(*(rows(f"k:i v:{kind}", *enumerate(side)) for side in sides), "Key: k"), ("v", str(len(sides[0])), how))
        for kind, *sides, how in columns
    ]
    results = check(run, table, lambda result: result.tables[1].rows[0])
    assert all(how in result.actual for (*_, how), result in zip(columns, results, strict=True))
    assert "hours" not in run(table[0][0], settings='mask = ["v"]')[0].actual


def groups(*data):
    return Side(f"select id, max(v) v from ({rows('id:i v:s', *data).text}) group by id", "duckdb")


def test_groups_show_their_variance(run):
    noon, later, night = (f"2026-03-01 {hour}:00:00" for hour in (12, 13, 23))
    [result] = run(match(groups((1, noon), (2, noon), (3, noon)), groups((1, later), (2, night)), tolerance="3600 s"))
    differ, _, agree = result.tables
    assert differ.rows == (("Different", "2", noon, night, "+11 hours"), ("Missing", "3", noon, "", ""))
    assert differ.blank == {(1, 3), (1, 4)}
    assert (agree.title, agree.total) == ("Rows that agree", 1)
    assert agree.rows == (("Within tolerance", "1", noon, later, "+1 hour"),)


def test_rows_that_agree_are_shown_only_if_some_certainly_do(run):
    day = (1, "2026-03-01")
    table = [
        (match(groups(day), groups((1, "2026-03-09")), tolerance="1 s"), "Differences per column"),
        (match(groups(day), rows("id:i v:s", day, day), tolerance="1 s"), "Keys repeated in the target"),
    ]
    table = [(case, ["Rows that differ", title]) for case, title in table]
    check(run, table, lambda result: [each.title for each in result.tables])


def test_without_a_key_only_the_tolerated_columns_are_shown_twice(run):
    [result] = run(match(rows("a v:n", ("x", 1)), rows("a v:n", ("x", 5)), tolerance="1"))
    assert result.tables[0].header == ("Finding", "a", "v (source)", "v (target)", "v variance")


def test_past_twelve_columns_only_those_that_differ_are_shown(run):
    table = []
    for width, changed, shown in [(12, True, 12), (13, True, 1), (13, False, 13)]:
        header, row = " ".join(["id", *(f"v{number}" for number in range(width))]), ("1", *"x" * width)
        other = (*row[:-1], "y") if changed else ("2", *row[1:])
        table.append((match(rows(header, row), rows(header, other), "Key: id"), 2 + 2 * shown))
    check(run, table, lambda result: len(result.tables[0].header))


def test_a_key_is_advised_when_there_are_rows_to_pair(run):
    table = [(match(*(rows("a b", *enumerate(letter * size)) for letter in "xy")), size > 1) for size in (1, 2)]
    check(run, table, lambda result: "Add a 'Key:' line" in result.actual)
