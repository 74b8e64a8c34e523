"""Pack the page's data into one compressed text, which `scripts/data.js` unpacks."""

import base64
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from isal import isal_zlib
from numpy.typing import ArrayLike, NDArray

Arrays = Mapping[str, ArrayLike]


def pack(facts: dict[str, Any], tables: dict[str, pl.DataFrame], groups: dict[str, Arrays]) -> str:
    """Return base64 of one deflated stream: a line of JSON, then the arrays of integers.

    Tables become lists of rows. An array is stored a byte plane at a time, because the high
    bytes of neighbouring values repeat.
    """
    shapes, planes = [], []
    for group, arrays in groups.items():
        for name, values in arrays.items():
            array = _narrowest(np.asarray(values).ravel())
            shapes.append([group, name, array.itemsize, array.size])
            bytes_ = array.view(np.uint8)
            planes += [bytes_[at :: array.itemsize].tobytes() for at in range(array.itemsize)]
    members = [f'"facts":{json.dumps(facts)}', f'"arrays":{json.dumps(shapes)}']
    members += [f'"{name}":{table.write_json()}' for name, table in tables.items()]
    stream = b"".join([f"{{{','.join(members)}}}\n".encode(), *planes])
    return base64.b64encode(isal_zlib.compress(stream)).decode("ascii")


def runs(sample: ArrayLike, first: ArrayLike, stop: ArrayLike, samples: int) -> Arrays:
    """Return sorted runs as the small numbers from which `scripts/runs.js` rebuilds them."""
    sample, first, stop = (np.asarray(column, np.int64) for column in (sample, first, stop))
    continues = np.diff(sample, prepend=-1) == 0
    return {
        "count": np.bincount(sample, minlength=samples),
        "gap": first - continues * np.roll(stop, 1),
        "length": stop - first,
    }


def _narrowest(values: NDArray[Any]) -> NDArray[Any]:
    reach = max(-int(values.min(initial=0)) - 1, int(values.max(initial=0)))
    kind = "<i1" if reach < 2**7 else "<i2" if reach < 2**15 else "<i4"
    return np.ascontiguousarray(values, kind)
