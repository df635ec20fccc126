"""Random streams that are repeatable, yet never the stream that the user's own seed gives."""

import zlib

import numpy as np

Seed = int | np.random.SeedSequence | np.random.Generator | None


def generator(rng: Seed, purpose: str) -> np.random.Generator:
    """A child of `rng` that is kept for one purpose.

    Data made from seed 0, by the user or by `Model.draw`, must not come back as its own knockoff noise.
    """
    try:
        entropy = np.random.default_rng(rng).integers(2**63, size=2)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"A seed must be a whole number from 0 or a NumPy Generator, not {rng!r}."
        ) from error
    return np.random.default_rng([*entropy, zlib.crc32(purpose.encode())])
