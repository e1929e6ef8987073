"""One module per output. Each reads only results, and is imported only when its output is asked for."""
