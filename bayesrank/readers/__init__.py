"""Files, frames and arrays to `Results`.

`parsing` turns a source into named columns, `roles` finds what each stands for, and `assembly`
makes the records. `formats` holds the files that the field's own tools write.
"""

from bayesrank.readers.sources import read

__all__ = ["read"]
