"""An outside program in Python: prints SHA-256 of "abc", having tried each kind of call beside hashlib."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import hashjit

MESSAGES = [bytes(range(size)) for size in range(200)]


def compare(name: str) -> None:
    hash = hashjit.compile(name, compile="eager")
    expected = [hashlib.new(name, message).digest() for message in MESSAGES]
    assert [hash(message) for message in MESSAGES] == expected, name
    assert [hash.stream(message).copy().digest() for message in MESSAGES] == expected, name
    assert hash.digest_many(MESSAGES) == expected, name
    assert list(hash.digest_column([*MESSAGES, None])) == [*expected, None], name


with ThreadPoolExecutor() as pool:
    list(pool.map(compare, ["sha256", "md5", "blake2b"]))

# toml++ reads this spec and throws, and fmt words the error.
try:
    hashjit.compile('base = "sha256"\nrounds =')
except hashjit.Error as error:
    assert "line 2" in str(error), error
else:
    raise AssertionError("a broken spec was taken")

print(hashjit.new('base = "sha256"\nrounds = 64', b"abc").hexdigest())
