import pytest

from tests.sql.dialects import dialect_named
from xltest.sql import writes

DIALECTS = ["postgresql", "mysql", "sqlite", "duckdb", "mssql", "oracle", "snowflake", "trino", "another"]
WRITE_EVERYWHERE = [
    "insert into t values (1)",
    "/* select */ DELETE from t",
    "-- select\nupdate t set a = 1",
    "truncate table t",
    "commit; delete from t",
    "begin read write",
    "set transaction read write",
    "set statement tx_read_only=0 for select 1",
    "with gone as (delete from t returning 1) select count(*) from gone",
    "with x as (select 1) update t set a = 1",
    "with x as (select 1) merge into t using x on true when matched then do nothing",
    "with x as (copy t to 'f') select 1",
    "select * into u from t",
    "select 1e0into u",
    "select 1 into outfile '/tmp/x'",
    "select * from t for update",
    "select * from t for share",
    "select * from t lock in share mode",
    "select next value for s",
    "select s.nextval from dual",
    "explain analyze delete from t",
    "explain (analyze, verbose) insert into t select 1",
    "explain analyze create table u as select 1",
    "explain analyze execute p",
    "explain plan for select 1",
    "explain pragma query_only = 0",
    "describe analyze delete from t",
    "pragma query_only = 0",
    "pragma journal_mode(wal)",
    "pragma wal_checkpoint",
    "attach 'x.db' as x",
    "copy t to 'x.csv'",
    "export database 'x'",
    "vacuum into 'x.db'",
    "call p()",
    "exec p",
    "do $$ begin end $$",
    "use other",
    "select 1 -- x\r; delete from t",
    "select 1\xa0into u",
]
WRITE = [
    ("postgresql", "select set_config('transaction_read_only', 'off', false)"),
    ("postgresql", 'select pg_catalog . "set_config" /**/ (a, b, c)'),
    ("postgresql", r'select U&"set\005fconfig"(a, b, c)'),
    ("postgresql", "select ('/etc/hostname'::text).pg_read_file"),
    ("postgresql", "select pg_terminate_backend(1)"),
    ("postgresql", "select lo_export(1, 'x')"),
    ("postgresql", "select * from dblink('x', 'y') t(a int)"),
    ("postgresql", "select query_to_xml('select 1', true, true, '')"),
    ("postgresql", "select nextval('s')"),
    ("postgresql", "select pg_advisory_lock(1)"),
    ("postgresql", r"select 'a\''; delete from t; --'"),
    ("postgresql", r"select E'\''; delete from t; --'"),
    ("postgresql", "select E'a'\n'\\''; delete from t; --'"),
    ("postgresql", "select $a$'$a$; delete from t; --'"),
    ("postgresql", "select 1 a€$$; delete from t; --$$"),
    ("postgresql", "select /* /* */ ' */ 1; delete from t; --'"),
    ("mysql", "select 1 /*! into outfile 'x' */"),
    ("mysql", "select 1 /*M!100000 into outfile 'x' */"),
    ("mysql", "select /*+ set_var(max_execution_time = 0) */ 1"),
    ("mysql", "select 1--1 into outfile 'x'"),
    ("mysql", "select 1 # '\ninto outfile 'x' # '"),
    ("mysql", r"select 'a\' into outfile 'x' -- '"),
    ("mysql", r"select 'a\'' into outfile 'x' -- '"),
    ("mysql", r"select \Ninto outfile 'x'"),
    ("mysql", "select /* /* */ 1 into outfile 'x' -- */"),
    ("mysql", "select load_file('x')"),
    ("mysql", "show tables where load_file('x')"),
    ("mysql", "replace t values (1)"),
    ("sqlite", "select load_extension('x')"),
    ("sqlite", "select 1 [']; delete from t --']"),
    ("duckdb", "from query('select 1')"),
    ("duckdb", "select * from read_text('.env')"),
    ("duckdb", "summarize from glob('*')"),
    ("duckdb", "select 1,\xa0$$'$$; delete from t --'"),
    ("mssql", "select 1 delete from t"),
    ("mssql", "select 1drop table t"),
    ("mssql", "select 0xupdate t set a = 1"),
    ("mssql", "select 1 exec('x')"),
    ("mssql", "select 1 commit"),
    ("mssql", "select 1 disable trigger x on t"),
    ("mssql", "select 1 select 2"),
    ("mssql", "select 1\u200bshutdown"),
    ("mssql", "select * from t with (updlock)"),
    ("mssql", "select * from openrowset(bulk 'x', single_clob) f"),
    ("mssql", "describe t"),
    ("mssql", "sp_who"),
    ("oracle", "select q'[']' from dual for update --'"),
    ("oracle", "select dbms_xmlgen.getxml('x') from dual"),
    ("oracle", "select utl_http.request('x') from dual"),
    ("oracle", "with function f return int is begin return 1; end; select f from dual"),
    ("snowflake", "select system$abort_session(1)"),
    ("snowflake", "select 1 ->> drop table t"),
    ("snowflake", "select 1 // '\n; drop table t --'"),
    ("trino", "select * from table(pg.system.query(query => 'x'))"),
    ("another", r"select 'a\''; drop table t --'"),
]
READ_EVERYWHERE = [
    "select 1;",
    ";with x as (select 1 a) select * from x",
    "(select 1) union all (select 2)",
    "select a from t except select a from u",
    "select update_ts, comment, created, deleted, lo_orderkey, load_file, query from t",
    "select replace(a, 'delete', '; drop') from t -- insert; into",
    'select "update", /* delete */ 1 from t',
    "select * from t where name = 'Peña’s; “x”'",
    "with copy as (select 1 a) select count(*) as n, max(a) refresh from copy",
    "with x as (select 1 a) select max(a) load\nfrom x",
    "select 1 -- x\r\nfrom t",
    "select * from ${kept} k where id = ${id}",
    "select * from t where a like 'x' escape '\\' and b = 'delete'",
]
READ = [
    ("mysql", "show create table t"),
    ("mysql", "describe shop.t"),
    ("mysql", "desc `t` a"),
    ("mysql", "explain format=json select 1"),
    ("mysql", "select insert('abc', 1, 1, 'x'), truncate(1.5, 0), @n := @n + 1, t.update from t # ; drop"),
    ("mysql", r"select 'it\'s'"),
    ("postgresql", "explain (analyze, buffers) select 1"),
    ("postgresql", "show timezone"),
    ("postgresql", "values (1), (2)"),
    ("postgresql", "table t"),
    ("postgresql", "select $$; delete$$, pg_sleep(0), pg_total_relation_size('t'), substring(a from 1 for 2)"),
    ("postgresql", r"select a ~ '^\d+$', E'\';' from pg_catalog.pg_class"),
    ("sqlite", "pragma table_info(t)"),
    ("sqlite", "pragma main.foreign_key_check"),
    ("sqlite", "explain query plan select [delete] from t"),
    ("duckdb", "from t"),
    ("duckdb", "describe select 1"),
    ("duckdb", "summarize t"),
    ("mssql", "select top 1 [Update], x.query('a') from #t with (nolock) option (merge join)"),
    ("mssql", "select a from t order by a offset 0 rows fetch next 1 rows only"),
    ("oracle", "select q'[it's; delete]', dbms_lob.getlength(a) from v$session"),
]


@pytest.fixture
def refused(understood):
    """Those of the statements that a read-only connection would not be sent."""

    def check(kind, statements):
        cases = understood(kind, [(f"SQL: {sql}", "1") for sql in statements])
        pairs = zip(statements, cases, strict=True)
        return [sql for sql, case in pairs if any("is read-only" in problem.message for problem in case.problems)]

    return check


@pytest.mark.parametrize("kind", DIALECTS)
def test_what_may_write_is_refused(refused, kind):
    statements = WRITE_EVERYWHERE + [sql for dialect, sql in WRITE if dialect == kind]
    assert refused(kind, statements) == statements


@pytest.mark.parametrize("kind", DIALECTS)
def test_what_only_reads_is_allowed(refused, kind):
    # A backslash before a quote escapes it on some, and then that text is not what it seems.
    statements = [sql for sql in READ_EVERYWHERE if "\\" not in sql or kind not in ("mysql", "snowflake")]
    assert refused(kind, statements + [sql for dialect, sql in READ if dialect == kind]) == []


@pytest.mark.parametrize("sql", ["", "select 1; select 2", "select 1\0"])
def test_the_guard_does_not_count_on_a_cell_having_been_split_and_cleaned(sql):
    assert all(writes(sql, dialect_named(kind)) for kind in DIALECTS)
