"""The frozen values that each stage of a run hands to the next.

They are msgspec structs because the model has dozens of classes, and as dataclasses
defining them alone would take a tenth of a short run.
"""

VERSION = "0.1.0"
LOCAL = "local"  # The connection that needs no settings: it queries files and earlier results.
