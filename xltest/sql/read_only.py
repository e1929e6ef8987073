"""Tell a statement that only reads from one that might do anything else."""

import re
from functools import lru_cache

from xltest.sql.dialects import Dialect, dialect_named, readings_of
from xltest.sql.lexer import (
    COMMENT,
    NAME,
    NUMBER,
    QUERY_STARTS,
    SET_OPERATORS,
    TEXT,
    UNCLOSED,
    WORD,
    Tokens,
    code,
    key_at,
    scan,
    without_final_semicolons,
    words,
)

_READS = QUERY_STARTS | {"pivot", "unpivot"}
_DESCRIBES = words("explain describe desc summarize")
_EXPLAIN_OPTIONS = words("analyze analyse verbose extended formatted partitions query format = json tree traditional")
_CHANGES = words("insert update delete into")
_STATEMENTS = _CHANGES | words("""
    alter attach begin call checkpoint commit copy create declare detach do drop exec execute export grant import
    install load lock merge pragma refresh reindex replace revoke rollback set truncate upsert use vacuum
""")
# SQL Server needs no semicolon between statements. These words are reserved there, so they are never a column's name.
_BATCH = words("""
    alter backup begin bulk checkpoint close commit create dbcc deallocate declare deny drop exec execute goto grant if
    kill merge open print raiserror readtext reconfigure restore return revert revoke rollback save set setuser
    shutdown trigger truncate updatetext use waitfor while writetext holdlock tablock tablockx updlock xlock
""")
_AFTER_AN_ALIAS = SET_OPERATORS | words(", ) from where on using join left right inner cross full group order")
_PHRASES = re.compile(r" (?:for (?:key )?share|lock in share|next value for|\. nextval|(?:end|move|get) conversation) ")
_PRAGMAS_ABOUT_A_NAME = words("""
    foreign_key_check foreign_key_list index_info index_list index_xinfo integrity_check quick_check show storage_info
    table_info table_list table_xinfo
""")
_PRAGMAS_THAT_TELL = _PRAGMAS_ABOUT_A_NAME | words("""
    application_id collation_list compile_options database_list database_size encoding foreign_keys freelist_count
    function_list journal_mode page_count page_size schema_version show_tables show_tables_expanded user_version version
""")
# Functions that work over another connection, where neither a read-only transaction nor a rollback reaches.
_CONNECTING = {
    "postgresql": r"""dblink\w*|pg_background_\w+|http(_get|_post|_put|_patch|_delete|_head)|oracle_execute
        |\w*raw_query|run_command_on_\w+|query_export_to_s3|schedule_in_database""",
    "mysql": r"sys_exec|sys_eval|spider_\w+|lambda_a?sync",
    "duckdb": r"\w+_(query|execute)|odbc_\w+",
    "mssql": r"openrowset|openquery|opendatasource",
    "trino": r"query|raw_query|native_query|procedure",
    "": r"""remote|remotesecure|external_query|remote_query|http_request|mysql|postgresql|sqlite|mongodb|redis|jdbc|odbc
        |(s3|url|file|hdfs)?cluster(allreplicas)?|hdfs|gcs|azureblobstorage""",
}
# Functions that change something, run SQL that is handed to them as text, or reach files.
_FUNCTIONS = {
    "postgresql": r"""set_config|nextval|setval|lo_(import|export|unlink|creat|create|put|from_bytea|open
        |truncate\d*)|lowrite|(query|cursor|table|schema|database)_to_xml\w*|ts_stat|ts_rewrite|crosstab\d?|connectby
        |xpath_table|txid_current|(brin|gin)_(de)?(summarize|clean)\w+
        |postgres_fdw_disconnect\w*|pg_(terminate_backend|cancel_backend|reload_conf|rotate_logfile\w*|read_\w+|ls_\w+
        |stat_file|file_(write|rename|unlink|sync|read)|logdir_ls|(try_)?advisory\w+|notify|promote|switch_wal|prewarm
        |(create|drop|copy|import|log|logical|restore|clear|truncate|background)_\w+|backup_st\w+|st\w+_backup
        |wal_replay_\w+|stat\w*_reset\w*|replication_(origin|slot)_(?!status)\w+|export_snapshot|current_xact_id
        |sync_replication_slots|nextoid|hba_file_rules|show_all_file_settings)""",
    "mysql": r"""load_file|get_lock|release_lock|release_all_locks|nextval|setval
        |(group_replication|asynchronous_connection|keyring|audit_log|version_tokens|service)_\w+_\w+""",
    "sqlite": r"load_extension|readfile|writefile|edit|fts3_tokenizer|fsdir|zipfile|eval|pragma_optimize",
    "duckdb": r"""query|query_table|json_execute_serialized_sql|nextval|setval|(force_)?checkpoint|getenv|glob|read_\w+
        |sniff_csv|parquet_\w+|\w+_(scan|scan_pushdown|attach)|st_read\w*|(en|dis)able_\w+|write_log
        |truncate_duckdb_logs|duckdb_secrets|which_secret|load_aws_credentials|(start|stop)_ui\w*|dbgen|dsdgen""",
    "mssql": r"""xp_\w+|fn_(get_audit_file\w*|xe_file_target_read_file
        |trace_gettable|dump_dblog)|dm_os_(file_exists|enumerate_filesystem)""",
    "oracle": r"bfilename|\w*uritype|external",
    "snowflake": r"system\$(?!typeof)\w+|get_presigned_url|build_\w+_file_url",
    "": r"file|url|s3|executable|reflect|java_method",
}
_PACKAGES = r"(?:dbms|utl|owa|apex|ctx)_\w+"
_HARMLESS_PACKAGES = (
    r"dbms_(?:lob\.(?:substr|instr|getlength|compare)|crypto\.hash|metadata\.get_ddl|(?:random|xplan)\.\w+)"
    r"|utl_(?:raw|match|i18n|encode)\.\w+"
)


@lru_cache(maxsize=4096)
def writes(sql: str, dialect: str) -> bool:
    """True unless it is certainly one statement that only reads, however the server takes quotes and spaces."""
    spelt = dialect_named(dialect)
    texts = [sql] if sql.isascii() else [sql, re.sub(r"[^\x00-\x7f\w]", " ", sql)]
    for text in texts:
        if "\0" in text or _hides_code(text, spelt) or _writes(code(text, spelt), spelt.name):
            return True
        for reading in readings_of(text, dialect):
            tokens = code(text, reading)
            # Read that way a quote never closes, so such a server would refuse the statement.
            refused = tokens and tokens[-1].kind == UNCLOSED and all(token.key != ";" for token in tokens)
            if not refused and (_hides_code(text, reading) or _writes(tokens, spelt.name)):
                return True
    return False


def _hides_code(sql: str, dialect: Dialect) -> bool:
    """MySQL runs /*! */ and reads quotes in hints. Databases disagree on whether a lone CR ends a comment."""
    if "/*" not in sql and "\r" not in sql:
        return False
    hidden = r"\r(?!\n|\Z)" + (r"|\A/\*(?:M?!|\+.*(?:set_var|['\"`]))" if dialect.name == "mysql" else "")
    comments = (token.text for token in scan(sql, dialect) if token.kind in (COMMENT, UNCLOSED))
    return any(re.search(hidden, comment, re.IGNORECASE | re.DOTALL) for comment in comments)


def _writes(tokens: Tokens, dialect: str) -> bool:
    tokens = without_final_semicolons(tokens)
    while key_at(tokens, 0) == ";":  # ;WITH is a habit on SQL Server.
        tokens = tokens[1:]
    if any(token.key == ";" for token in tokens) or _calls_out(tokens, dialect):
        return True
    if dialect != "mssql":  # There, a first word that is not a keyword runs the procedure of that name.
        if key_at(tokens, 0) == "pragma":
            return not _pragma_reads(tokens)
        if key_at(tokens, 0) == "show":
            return any(token.key in _CHANGES for token in tokens)
        if key_at(tokens, 0) in _DESCRIBES:
            lead, tokens = tokens[0].key, _described(tokens)
            if _is_name(tokens) and (tokens[0].key not in _STATEMENTS or (len(tokens) == 1 and lead != "explain")):
                return False
    head = next((token.key for token in tokens if token.key != "("), "")
    if head not in (("select", "with") if dialect == "mssql" else _READS):
        return True
    return _holds_a_statement(tokens, dialect) or (dialect == "mssql" and _is_batch(tokens))


def _pragma_reads(tokens: Tokens) -> bool:
    name, *rest = [token.key for token in tokens[3 if key_at(tokens, 2) == "." else 1 :]] or [""]
    return name in _PRAGMAS_ABOUT_A_NAME and rest[0] == "(" if rest else name in _PRAGMAS_THAT_TELL


def _described(tokens: Tokens) -> Tokens:
    """What EXPLAIN or DESCRIBE is about. EXPLAIN ANALYZE runs it, and Oracle's EXPLAIN PLAN fills a table."""
    index = 1
    if key_at(tokens, 1) == "(" and key_at(tokens, 2) not in _READS | _STATEMENTS | {"("}:
        index = next((at + 1 for at, token in enumerate(tokens) if token.key == ")"), len(tokens))
    while index + 1 < len(tokens) and (
        tokens[index].key in _EXPLAIN_OPTIONS or (tokens[index - 1].key, tokens[index].key) == ("query", "plan")
    ):
        index += 1
    return tokens[index:]


def _is_name(tokens: Tokens) -> bool:
    """A table, and perhaps one of its columns."""
    kinds = "".join("." if token.key == "." else "n" if token.kind in (WORD, NAME, TEXT) else "?" for token in tokens)
    return bool(re.fullmatch(r"n(?:\.n)*n?", kinds))


def _holds_a_statement(tokens: Tokens, dialect: str) -> bool:
    keys = ["", "", *(token.key for token in tokens), "", ""]
    line = " ".join(keys)
    if _PHRASES.search(line) or (dialect == "snowflake" and " - > > " in line):
        return True
    forbidden = _CHANGES | _BATCH if dialect == "mssql" else _CHANGES
    within = "with" in keys
    for index, token in enumerate(tokens):
        if token.kind != WORD:
            continue
        earlier, before, key, after = keys[index : index + 4]
        # A number ends where it can: 1delete and 0xupdate hold a keyword, as does MySQL's \Ninto.
        glued = tokens[index - 1].end == token.start and (tokens[index - 1].kind == NUMBER or before in ("\\", "$"))
        if glued and key.endswith(tuple(forbidden)):
            return True
        if key in forbidden:
            function = (key, after) == ("insert", "(") and dialect in ("mysql", "snowflake")
            label = before in (".", "as") and key != "into" and dialect != "mssql"
            if not (function or label or (key == "merge" and after in ("join", "union"))):
                return True
        elif within and key in _STATEMENTS:
            # After a WITH's last query, or as one of its queries. An alias is followed by a comma or a clause.
            starts = before == ")" or (before == "(" and earlier in ("as", "materialized"))
            if starts and after not in _AFTER_AN_ALIAS and not (index + 1 == len(tokens) and key in ("load", "copy")):
                return True
    return False


def _is_batch(tokens: Tokens) -> bool:
    """Whether a second query follows the first with nothing between them."""
    depth = queries = 0
    for token in tokens:
        depth += (token.key == "(") - (token.key == ")")
        if not depth:
            queries += (token.key == "select") - (token.key in SET_OPERATORS)
    return queries > 1


def _calls_out(tokens: Tokens, dialect: str) -> bool:
    for index, token in enumerate(tokens):
        if token.kind not in (WORD, NAME, TEXT):
            continue
        before, after = key_at(tokens, index - 1), key_at(tokens, index + 1)
        if token.kind == NAME and (key_at(tokens, index - 2), before) == ("u", "&"):
            return True  # U&"…" can spell any name.
        # PostgreSQL also takes (x).f for f(x).
        called = after == "(" or (before == "." and dialect in ("postgresql", ""))
        if called and _reaches_out(token.name.lower(), dialect if after == "(" else "postgresql"):
            return True
        if after == "(" and dialect == "oracle" and ("@" in token.text or before == "@"):
            return True  # A function at the other end of a database link.
        if after == "." and dialect in ("oracle", "") and re.fullmatch(_PACKAGES, token.name.lower()):
            member = "".join(each.name for each in tokens[index : index + 3]).lower()
            if not re.fullmatch(_HARMLESS_PACKAGES, member):
                return True
    return False


@lru_cache(maxsize=1024)
def _reaches_out(function: str, dialect: str) -> bool:
    if function in ("count", "sum", "min", "max", "in", "from", "as"):  # Most runs then never compile the pattern.
        return False
    return _listed(function, dialect, _FUNCTIONS) or connects(function, dialect)


def connects(function: str, dialect: str) -> bool:
    return _listed(function, dialect_named(dialect).name, _CONNECTING)


def _listed(function: str, dialect: str, patterns: dict[str, str]) -> bool:
    pattern = patterns.get(dialect, "(?!)") if dialect else "|".join(patterns.values())
    return bool(re.fullmatch(pattern, function, re.VERBOSE))
