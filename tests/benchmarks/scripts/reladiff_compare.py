"""Compare two tables with reladiff's joindiff, and print the rows missing, extra and different.

Arguments: the URL, the two tables, and their columns with the key first. Its command line is slower, since it colours
each row that it prints.
"""

import os
import sys

from reladiff import connect_to_table, diff_tables

url, source, target, key, *columns = sys.argv[1:]
threads = os.cpu_count()
tables = [connect_to_table(url, name, key, threads, extra_columns=tuple(columns)) for name in (source, target)]
rows = list(diff_tables(*tables, algorithm="joindiff", validate_unique_key=False, max_threadpool_size=threads))
gone, come = ({row[0] for sign, row in rows if sign == wanted} for wanted in "-+")
print(len(gone - come), len(come - gone), len(gone & come))
