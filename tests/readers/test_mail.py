import struct
from dataclasses import replace
from email.message import EmailMessage

import pytest

from claimgraph.core.errors import InputError
from claimgraph.readers.archives import Allowance
from claimgraph.readers.formats import read_file
from claimgraph.readers.mail import eml, msg

HEAD = "From: Bob Ray <bob@mill.example>\nDate: Sat, 4 May 2024 09:00:00 +0100\nSubject: Staff\n"
BOB, ANNE, UNKNOWN = "Bob Ray, 4 May 2024", "Anne Bell, 3 May 2024", "Unknown sender"
WROTE = "On Fri, May 3, 2024 at 10:15 AM Anne Bell <anne2@mill.example> wrote:"
HTML_WROTE = WROTE.replace("<", "&lt;")
FIELDS = "From: Anne Bell <anne@mill.example>\nSent: Friday, May 3, 2024 10:15 AM\nTo: Bob Ray;\nCy Lo\nSubject: Mill\n"
REPLY = [(BOB, "It had 40."), (ANNE, "It had 400.")]


@pytest.fixture
def parts(make_file):
    def read(body, kind="plain"):
        (document,) = eml.read(make_file("a.eml", f"{HEAD}Content-Type: text/{kind}\n\n{body}"))
        assert all(own.speaker == own.location.partition(",")[0] for own in document.sentences)
        return [(own.location, own.text) for own in document.sentences if "the e-mail" not in own.text]

    return read


@pytest.fixture
def documents(make_file):
    def read(name, data):
        found = read_file(make_file(name, data), Allowance(name, 0))
        return {document.id: [own.text for own in document.sentences] for document in found}

    return read


def test_the_headers_make_a_title_and_a_sentence(make_file):
    text = (
        'From: =?utf-8?q?Ren=C3=A9e?= <r@mill.example>\nTo: "Ray, Bob" <bob@mill.example>,\n cy@mill.example\n'
        "Cc: Zoë <z@mill.example>\nDate: 3 May 2024 23:30 -0600\nSubject: =?iso-8859-1?q?Caf=E9?=\n sale\n\nIt shut."
    )
    (document,) = eml.read(make_file("a.eml", text))
    assert document.title == "Café sale"
    assert [own.text for own in document.sentences] == [
        'Renée (r@mill.example) sent the e-mail "Café sale" on 3 May 2024 to Ray, Bob (bob@mill.example) and '
        "cy@mill.example, with a copy to Zoë (z@mill.example).",
        "It shut.",
    ]
    (draft,) = eml.read(replace(make_file("a.eml", text), is_draft=True))
    assert [own.text for own in draft.sentences] == ["It shut."]


@pytest.mark.parametrize(
    "quoted",
    [
        f"{WROTE}\n> It had\n> 400.",
        f"{WROTE}\n\nIt had 400.",
        WROTE.replace("<", "<\n") + "\n\n>It had 400.",
        "> On 3 May 2024, at 10:15, Anne Bell <anne@mill.example> wrote:\n> \n> It had 400.",
        "Le 3 mai 2024 à 10:15, Cy a écrit :\n> On 2024-05-03 10:15, Anne Bell wrote:\n>> It had 400.",
        f"-----Original Message-----\n{FIELDS}\nIt had 400.",
        f"________________\n{FIELDS}It had 400.",
        FIELDS.replace("\n", "\n\n").replace("\nCy Lo\n\n", "\n") + "It had 400.",
        "Begin forwarded message:\n\n> From: Anne Bell <a@mill.example>\n> Date: 3 May 2024\n>\n> It had 400.",
        "Od: Anne Bell <a@mill.example>\nWysłano: 2024-05-03 10:15\nDo: Bob\nTemat: Mill\n\nIt had 400.",
    ],
)
def test_a_quoted_message_is_its_own_senders(parts, quoted):
    assert parts(f"It had 40.\n\n{quoted}") == REPLY


@pytest.mark.parametrize(
    "quoted",
    [
        f'<div class="gmail_quote"><div>{HTML_WROTE}<br></div><blockquote class="gmail_quote">It had 400.</blockquote>',
        f'<blockquote type="cite"><div>{HTML_WROTE}</div></blockquote><blockquote type="cite">It had 400.</blockquote>',
        f"<div>{HTML_WROTE}<br>&gt; It had<br>&gt; 400.</div>",
        '<hr><div id="divRplyFwdMsg"><b>From:</b> Anne Bell<br><b>Sent:</b> 03 May 2024 10:15<br><b>To:</b> bob<br>'
        "<b>Subject:</b> Mill</div><p>It had 400.",
        "<table><tr><th>Subject: <td>Mill<tr><th>Date: <td>3 May 2024<tr><th>From: <td>Anne Bell</table>It had 400.",
    ],
)
def test_a_quoted_message_in_html(parts, quoted):
    assert parts(f"<p>It had <s>50</s> 40.</p>{quoted}", "html") == REPLY


def test_replies_between_quotations(parts):
    body = f"{WROTE}\n> Cy Lo wrote:\n>> It had 4.\n> It had 400.\nIt had 40.\n> It burned.\n\nIt shut."
    assert parts(body) == [("Cy Lo", "It had 4."), *REPLY[::-1], (ANNE, "It burned."), (BOB, "It shut.")]
    assert parts(f"{WROTE}\nIt had 40.\n> It had 400.") == REPLY


@pytest.mark.parametrize(
    ("quoted", "location"),
    [
        ("> It had 400.", UNKNOWN),
        ("---- Forwarded message ----\nIt had 400.", UNKNOWN),
        ("Am 03.05.2024 um 10:15 schrieb Anne Bell:\n> It had 400.", "Anne Bell, 03.05.2024"),
    ],
)
def test_no_sender_or_date_is_guessed(parts, quoted, location):
    assert parts(f"It had 40.\n\n{quoted}") == [(BOB, "It had 40."), (location, "It had 400.")]


@pytest.mark.parametrize(
    "body",
    [">50% of it burned.", "From: Leeds\nTo: York\nDate: 3 May 2024", "On 3 May 2024 the clerk wrote:\n\nIt shut."],
)
def test_what_only_looks_quoted_is_the_senders(parts, body):
    assert parts(body) == [(BOB, line) for line in body.split("\n") if line]


def test_flowed_text(parts):
    body = "The mill was bui \nlt by  \nAnne Bell.\n >5 remain.\n> It  \n> burned."
    assert parts(body, "plain; format=Flowed; delsp=yes") == [
        (BOB, "The mill was built by Anne Bell."),
        (BOB, ">5 remain."),
        (UNKNOWN, "It burned."),
    ]


@pytest.mark.parametrize(("real", "named"), [("utf-8", "us-ascii"), ("cp1252", "utf-8"), ("cp1252", "x-unknown")])
def test_a_wrong_charset(documents, real, named):
    data = f"{HEAD}Content-Type: text/plain; charset={named}\n\nThe café cost £40.".encode(real)
    assert documents("a.eml", data)["a.eml"][1:] == ["The café cost £40."]


def test_the_reply_goes_on_after_a_quotation_in_html(parts):
    body = f"{HTML_WROTE}<blockquote>It had 400.</blockquote>It had 40.<blockquote hidden>No.</blockquote>It shut."
    assert parts(body, "html") == [*REPLY[::-1], (BOB, "It shut.")]


def test_a_quoted_table_is_its_senders(parts):
    table = "<table><tr><th>Town<th>Tons<tr><td>Venn<td>410</table>"
    assert parts(f"{HTML_WROTE}<blockquote>{table}</blockquote>", "html") == [(ANNE, "Town: Venn; Tons: 410")]


def test_alternatives_are_read_once_and_attachments_apart(documents, warned):
    message, inner = EmailMessage(), EmailMessage()
    message["From"], inner["From"] = "Bob <bob@mill.example>", "Anne <anne@mill.example>"
    inner.set_content("It burned.")
    message.set_content("It had 40 staff.")
    message.add_alternative("<p>It had 40 staff.</p>", "html")
    message.get_payload(1).add_related(
        b"\x89PNG", "image", "png", cid="<logo>", filename="logo.png", disposition="inline"
    )
    message.add_attachment("It opened.", filename="../é.txt")
    message.add_attachment("It shut.", filename="é.txt")
    message.add_attachment(inner)
    found = documents("a.eml", bytes(message))
    assert found.pop("a.eml")[1:] == [
        *(f'The file "{name}" is attached to the e-mail.' for name in ("é.txt", "é.txt", "message.eml")),
        "It had 40 staff.",
    ]
    assert found == {
        "a.eml/é.txt": ["It opened."],
        "a.eml/2/é.txt": ["It shut."],
        "a.eml/message.eml": ["Anne (anne@mill.example) sent the e-mail.", "It burned."],
    }
    assert not warned


def test_a_mailbox_has_a_document_for_each_message(documents, warned):
    texts = [f"{HEAD}\nFrom May it shut.\n\n>From June it rotted.", *["junk"] * 7, f"{HEAD}\nIt burned."]
    found = documents("a.mbox", "".join(f"From bob@mill.example Sat May  4 09:00:00 2024\n{own}\n\n" for own in texts))
    assert {name: own[1:] for name, own in found.items()} == {
        "a.mbox#1": ["From May it shut.", "From June it rotted."],
        "a.mbox#9": ["It burned."],
    }
    assert warned[0].startswith("sources/a.mbox, message 2 is damaged")
    assert warned[5].startswith("sources/a.mbox has 7 such problems")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("It shut.", "is damaged or is not an e-mail. Save"),
        (f"{HEAD}Content-Type: multipart/mixed; boundary=a\n\n--a\n\nIt had 4", "is cut short. Save"),
        (f"{HEAD}Content-Type: application/pkcs7-mime\n\nAAAA", "is encrypted"),
        (
            HEAD + "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(2000)),
            "has parts nested",
        ),
    ],
    ids=["junk", "cut", "encrypted", "deep"],
)
def test_refusals(make_file, text, message):
    with pytest.raises(InputError, match=f"sources/a.eml {message}"):
        list(eml.read(make_file("a.eml", text)))


def compound_file(tree):
    """[MS-CFB] with every stream in the mini stream, and siblings in a chain."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, chains = [["Root Entry", 5, free, free, 0, 0]], bytearray(), []

    def add(tree, parent):
        for name, value in tree.items():
            entry = [name, 1 if isinstance(value, dict) else 2, parent[3], free, 0, 0]
            parent[3] = len(entries)
            entries.append(entry)
            if isinstance(value, dict):
                add(value, entry)
            else:
                entry[4:], count = (len(chains), len(value)), -(-len(value) // 64)
                chains.extend([*range(len(chains) + 1, len(chains) + count), end])
                small.extend(value.ljust(64 * count, b"\0"))

    add(tree, entries[0])
    entries[0][4:] = 3, len(small)
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, *rest)
        for name, kind, *rest in entries
    )
    head = struct.pack("<8s16x5H6x", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 4, 0xFFFE, 12, 6)
    head += struct.pack("<10I", 1, 1, 1, 0, 4096, 2, 1, end, 0, 0).ljust(472, b"\xff")
    tables = [struct.pack(f"<{len(own)}I", *own).ljust(4096, b"\xff") for own in ([0xFFFFFFFD, end, end, end], chains)]
    return b"".join(own.ljust(4096, b"\0") for own in (head, tables[0], directory, tables[1], bytes(small)))


def storage(offset, values, fixed=b""):
    tags = {key << 16 | (0x1F if isinstance(own, str) else 0x102): own for key, own in values.items()}
    table = bytes(offset) + fixed + b"".join(struct.pack("<2IQ", tag, 6, 0) for tag in tags)
    streams = {f"__substg1.0_{tag:08X}": own.encode("utf-16-le") if tag & 1 else own for tag, own in tags.items()}
    return {"__properties_version1.0": table, **streams}


def outlook_message():
    sent = struct.pack("<2IQ", 0x00390040, 6, 133592868000000000)
    body = f"It had 40.\r\n\r\n{WROTE}\r\n> It had 400."
    tree = storage(32, {0x37: "Café", 0xC1A: "Bob Ray", 0xE04: "Bell, Anne; Cy Lo", 0x1000: body}, sent)
    tree["__attach_version1.0_#00000000"] = storage(8, {0x3707: "é.txt", 0x3701: b"It shut."})
    inner = storage(24, {0xC1A: "Cy Lo", 0x1013: b"<p>It cost \xa340.</p>"})
    tree["__attach_version1.0_#00000001"] = storage(8, {}) | {"__substg1.0_3701000D": inner}
    return compound_file(tree)


def test_an_outlook_message(documents, warned):
    assert documents("a.msg", outlook_message()) == {
        "a.msg": [
            'Bob Ray sent the e-mail "Café" on 4 May 2024 to Bell, Anne and Cy Lo.',
            'The file "é.txt" is attached to the e-mail.',
            'The file "message.eml" is attached to the e-mail.',
            "It had 40.",
            "It had 400.",
        ],
        "a.msg/é.txt": ["It shut."],
        "a.msg/message.eml": ["Cy Lo sent the e-mail.", "It cost £40."],
    }
    assert not warned


@pytest.mark.parametrize(
    "data", [outlook_message()[:9000], outlook_message()[:-4000], compound_file({"a": b"b"})], ids=len
)
def test_a_damaged_outlook_message(make_file, data):
    with pytest.raises(InputError, match=r"sources/a.msg is damaged or is not an Outlook message. Save"):
        list(msg.read(make_file("a.msg", data)))
