"""The usual functions. sqlglot lacks some of them, and with the rest listed it need not be loaded to know them."""

from xltest.sql.lexer import words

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
