"""Match a line of Expected against phrase templates."""
