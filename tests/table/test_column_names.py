def test_a_name_that_differs_only_in_case_wins_wherever_a_column_is_named(project, new_database):
    table = "create table t (ref int, OrderId int, order_id int)", "insert into t values (1, 1, 2)"
    project.settings(target=new_database("sqlite", *table))
    lines = "orderid = 1", "ref exists in t.orderid", "ref exists in t.ORDER_ID", "ref exists in t.order_i_d"
    results = project.run(*(("Table: t", line) for line in lines))
    assert [result.verdict for result in results] == ["Pass", "Pass", "Fail", "Error"]
    assert "could be 'OrderId' or 'order_id'" in results[-1].actual
