"""No reader opens a socket, in this process or in the worker."""

import os
import subprocess
import sys
from pathlib import Path

import docx
import pptx
import pytest
from readers import test_epub, test_mail, test_odt, test_pdf, test_scans, test_sheets
from readers.saved_files import save, zipped

from claimgraph.readers.names import FORMATS

HOOK = """
import os, sys

def refuse(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        with open(os.environ["SOCKET_LOG"], "a") as log:
            print(event, file=log)
        raise OSError(event)

sys.addaudithook(refuse)
"""
READ = """
import sys
from pathlib import Path
from claimgraph.readers import formats

for path in Path(sys.argv[1]).iterdir():
    if list(formats.read_documents(path, path.name, print)):
        print(path.name)
"""
READ_CHATTILY = """
import io
from contextlib import suppress
from claimgraph.core.errors import InputError
from claimgraph.readers.file import File
from claimgraph.readers.worker import read_apart

with suppress(InputError):
    read_apart("chatty", File("a", "a", io.BytesIO, print))
"""
TEXT = "The mill shut in 1950."


@pytest.fixture
def read_watched(tmp_path):
    """Gives the names of the files that were read with any warnings, and the calls on sockets."""

    def read(files, program=READ):
        for name, content in files.items():
            save(tmp_path / "files", name, content)
        save(tmp_path, "sitecustomize.py", HOOK)
        log = save(tmp_path, "log", "")
        paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
        environment = os.environ | {"PYTHONPATH": paths, "SOCKET_LOG": str(log)}
        command = [sys.executable, "-c", program, str(tmp_path / "files")]
        return subprocess.check_output(command, env=environment, text=True).splitlines(), log.read_text().split()

    return read


def test_reading_every_format_opens_no_socket(read_watched):
    word, slides = docx.Document(), pptx.Presentation()
    word.add_paragraph(TEXT)
    slides.slides.add_slide(slides.slide_layouts[0]).shapes.title.text = TEXT
    files = {
        **dict.fromkeys(["a.txt", "a.md", "a.wiki"], TEXT),
        "a.html": f"<p>{TEXT}",
        "a.csv": "Mill,Shut\nVenn,1950",
        "a.json": f'{{"text": "{TEXT}"}}',
        "a.xml": f"<mediawiki><page><title>A</title><revision><text>{TEXT}</text></revision></page></mediawiki>",
        "a.rtf": rf"{{\rtf1 {TEXT}\par}}",
        "a.vtt": f"WEBVTT\n\n00:01.000 --> 00:02.000\n{TEXT}",
        "a.eml": f"From: Anne <anne@example.org>\nSubject: Mill\n\n{TEXT}",
        "a.msg": test_mail.outlook_message(),
        "a.zip": zipped({"a.txt": TEXT}),
        "a.docx": test_sheets.saved(word),
        "a.pptx": test_sheets.saved(slides),
        "a.xlsx": test_sheets.saved(test_sheets.workbook([TEXT])),
        "a.xls": (Path(__file__).parent / "data/mills.xls").read_bytes(),
        "a.ods": test_sheets.spreadsheet(test_sheets.cell(TEXT)),
        "a.odt": test_odt.package(f"<t:p>{TEXT}</t:p>"),
        "a.epub": test_epub.book(f"<p>{TEXT}</p>"),
        "a.pdf": test_pdf.drawn(test_pdf.lines("The mill began produc-", "tion in 1902.")),
        "a.png": test_scans.saved(test_scans.page(), "png"),
    }
    assert {FORMATS[Path(name).suffix] for name in files} == set(FORMATS.values())
    read, calls = read_watched(files)
    assert set(files) <= set(read)
    assert calls == []


def test_a_socket_in_the_worker_would_be_seen(read_watched, tmp_path):
    save(tmp_path, "chatty.py", "import socket\ndef read(file): socket.socket()")
    _, calls = read_watched({}, READ_CHATTILY)
    assert calls == ["socket.__new__"]
