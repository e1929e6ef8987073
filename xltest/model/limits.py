"""How much a workbook may ask for. Past one of these it is refused at once."""

UNPACKED_BYTES = 1024**3
CASES = 200_000
CELL_CHARACTERS = 32_767
QUERY_NESTING = 20
FOR_EACH_ROWS = 100_000

EVIDENCE_ROWS = 100
ROW_SECONDS = 30 * 60
PARALLEL = 4
CONNECT_SECONDS = 10
CANCEL_SECONDS = 3  # For a server to answer a request to cancel.
