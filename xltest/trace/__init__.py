"""Follow a record through the stages of a load. Nothing here writes, even on a writable connection."""

from xltest.trace.stages import condition_for, count, follow, is_a_stage, until

__all__ = ["condition_for", "count", "follow", "is_a_stage", "until"]
