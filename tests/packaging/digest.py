"""An outside program in Python: prints SHA-256 of "abc", having used each library that the wheel carries."""

import hashjit

# toml++ reads this spec and throws, and fmt words the error.
try:
    hashjit.compile('base = "sha256"\nrounds =')
except hashjit.Error as error:
    assert "line 2" in str(error), error
else:
    raise AssertionError("a broken spec was taken")

print(hashjit.new('base = "sha256"\nrounds = 64', b"abc").hexdigest())
