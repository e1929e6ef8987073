"""Numbers, dates and text: how they may be written, and when two are equal."""
