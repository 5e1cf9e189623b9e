"""Saves a file and reads it back, as the command line would."""

import io
import zipfile

from claimgraph.readers.folders import find_files
from claimgraph.readers.formats import read_documents


def save(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_all(path, encoding=None):
    """The documents and the warnings of a file or a folder."""
    warnings = []
    documents = [
        document
        for file, name in find_files(path, warnings.append)
        for document in read_documents(file, name, warnings.append, encoding=encoding)
    ]
    return documents, warnings


def read_cleanly(folder, name, content):
    documents, warnings = read_all(save(folder, name, content))
    assert warnings == []
    return documents


def texts(documents):
    return [sentence.text for document in documents for sentence in document.sentences]


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
