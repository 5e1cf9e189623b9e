import io

import pytest

from claimgraph.readers.file import File


@pytest.fixture
def warned():
    """The warnings given about the files that `make_file` made."""
    return []


@pytest.fixture
def make_file(warned):
    def make(name: str, content: str | bytes) -> File:
        data = content.encode() if isinstance(content, str) else content
        return File(name, f"sources/{name}", lambda: io.BytesIO(data), warned.append)

    return make
