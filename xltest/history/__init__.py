"""Read a copy back: for `status`, `diff`, `history`, `--failed` and approvals."""
