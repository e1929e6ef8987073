"""Which functions are aggregates. The usual ones are listed, as importing sqlglot takes longer than most runs."""

from functools import lru_cache
from typing import TYPE_CHECKING

from xltest.sql.lexer import words

if TYPE_CHECKING:
    from sqlglot import Dialect

NUMBERING = words("row_number rank dense_rank rownum rowid newid uuid gen_random_uuid")
AGGREGATES = words("""
    any_value approx_count_distinct approx_distinct array_agg avg bit_and bit_or bit_xor bool_and bool_or checksum_agg
    count count_big count_if count_star countif every group_concat hash_agg histogram json_agg json_arrayagg
    json_group_array json_group_object json_object_agg json_objectagg jsonb_agg jsonb_object_agg listagg max mean
    median min mode percentile_cont percentile_disc product std stddev stddev_pop stddev_samp stdev stdevp string_agg
    sum total var var_pop var_samp variance varp xmlagg
""")
SCALARS = words("""
    abs cast ceil ceiling char_length coalesce concat concat_ws convert date date_format date_part date_trunc dateadd
    datediff datepart datetime day decode extract floor format getdate greatest if ifnull iif initcap instr isnull
    julianday least left len length lower lpad ltrim md5 mod month now nullif nvl pg_sleep power printf regexp_replace
    replace right round rpad rtrim sleep split_part strftime substr substring to_char to_date to_number to_timestamp
    trim trunc try_cast typeof upper year
""")
_KEYWORDS = words(
    "all and any array as between case distinct else exists filter group in is like not or over then when"
)
_SQLGLOT_NAMES = {"postgresql": "postgres", "mssql": "tsql"}


@lru_cache(maxsize=1024)
def aggregates(function: str, arguments: int, dialect: str) -> bool | None:
    """None for a function that nobody has heard of."""
    if function in AGGREGATES:
        return not (dialect == "sqlite" and function in ("min", "max") and arguments > 1)
    if function in SCALARS or function in _KEYWORDS or function in NUMBERING:
        return False
    return ask_sqlglot(function, dialect)


def sqlglot_dialect(dialect: str) -> "Dialect":
    import logging

    from sqlglot import Dialect

    # It would warn on the terminal about each text that it cannot parse.
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    return (Dialect.get(_SQLGLOT_NAMES.get(dialect, dialect)) or Dialect)()


def ask_sqlglot(function: str, dialect: str) -> bool | None:
    from sqlglot import exp

    name = function.upper()
    for kind in exp.ALL_FUNCTIONS:
        if name in kind.sql_names():
            return issubclass(kind, exp.AggFunc)
    try:
        built = sqlglot_dialect(dialect).parse(f"{name}(a, b)" if name.isidentifier() else "")[0]
    except Exception:  # Its builders raise all sorts for arguments that they did not expect.
        return None
    return None if built is None or isinstance(built, exp.Anonymous) else built.find(exp.AggFunc) is not None
