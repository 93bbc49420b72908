"""The package's enumerations, with the values of C's. They load on first use, since `enum` is slow to import."""

import enum


class _Named(enum.Enum):
    def __repr__(self) -> str:
        return str(self)


class Tree(_Named):
    BITCOIN = 0
    RFC6962 = 1
    SSZ = 2
    SOLANA = 3


class Pair(_Named):
    DIFFERENT = 0
    IDENTICAL = 1
    COLLISION = 2
    SEMI_FREE_START = 3
    FREE_START = 4
