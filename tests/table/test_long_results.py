"""Results that outgrow their first rows."""

NUMBERS = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 6000)"


def test_the_last_row_can_make_a_column_mixed(project, new_database):
    project.settings(target=new_database("sqlite"))
    query = f"{NUMBERS} select iif(i = 6000, 'x', 1) v from n"
    [result] = project.run((query, "v in (1, 2)"))
    assert "1 of 6,000 rows" in result.actual
    assert result.tables[0].rows == (("x",),)


def test_a_value_of_several_megabytes(project, new_database):
    project.settings(target=new_database("sqlite"))
    query = f"{NUMBERS} select iif(i = 6000, hex(zeroblob(2500000)) || '{{}}', '') v from n"
    sides = f"Source: {query.format('a')}\nTarget: {query}"
    same, other = project.run((sides.format("a") + " order by 1 desc", "Match"), (sides.format("b"), "Match"))
    assert (same.verdict, other.comparison.missing, other.comparison.extra) == ("Pass", 1, 1)
