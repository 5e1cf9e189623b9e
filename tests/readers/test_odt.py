import io
import zipfile
from dataclasses import replace

import pytest

from claimgraph.core.errors import InputError
from claimgraph.readers import odt

SPACES = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("o", "t", "s", "table", "form", "draw", "svg"))
STYLES = {
    "Struck": 's:text-line-through-style="solid"',
    "Lined": 's:text-line-through-type="single"',
    "Hidden": 't:display="none"',
    "Up": 's:text-position="33% 58%"',
    "Down": 's:text-position="-33% 58%"',
    "Greek": 's:font-family="Symbol"',
}
NOTE = "<t:note><t:note-citation>1</t:note-citation><t:note-body><t:p>Counted in 1902.</t:p></t:note-body></t:note>"


def package(body, doctype="", manifest="<m/>"):
    styles = "".join(
        f'<s:style s:family="text" s:name="{name}"><s:text-properties {look}/></s:style>'
        for name, look in STYLES.items()
    )
    heirs = '<s:style s:family="text" s:name="Heir" s:parent-style-name="Hidden"/>'
    heirs += '<s:style s:family="text" s:name="Loop" s:parent-style-name="Loop"/>'
    content = f"<o:automatic-styles>{heirs}</o:automatic-styles><o:body><o:text>{body}</o:text></o:body>"
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", f"{doctype}<o:c {SPACES}>{content}</o:c>")
        archive.writestr("styles.xml", f"<o:s {SPACES}><o:styles>{styles}</o:styles></o:s>")
        archive.writestr("META-INF/manifest.xml", manifest)
    return data.getvalue()


def span(style, text):
    return f'<t:span t:style-name="{style}">{text}</t:span>'


def cell(text, attributes=""):
    return f"<table:table-cell {attributes}><t:p>{text}</t:p></table:table-cell>"


def table(*rows, attributes=""):
    rows = "".join(f"<table:table-row {attributes}>{row}</table:table-row>" for row in rows)
    return f"<table:table>{rows}</table:table>"


@pytest.fixture
def texts(make_file):
    def read(body, is_draft=False):
        (document,) = odt.read(replace(make_file("mill.odt", package(body)), is_draft=is_draft))
        return [own.text for own in document.sentences]

    return read


def test_title_headings_and_lists(make_file):
    body = '<t:p t:style-name="Title">Venn mill</t:p><t:table-of-content><t:p>Staff 2</t:p></t:table-of-content>'
    body += '<t:h t:outline-level="2">Staff</t:h><t:p>It had:</t:p>'
    body += "<t:list><t:list-item><t:p>40 men</t:p></t:list-item></t:list>"
    (document,) = odt.read(make_file("mill.odt", package(body)))
    assert document.title == "Venn mill"
    assert [(own.location, own.text) for own in document.sentences] == [
        ("Staff, paragraph 1", "It had:"),
        ("Staff, paragraph 2", "40 men"),
    ]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (f"It had {span('Struck', '400')} {span('Heir', '50' + NOTE)}40 staff.", "It had 40 staff."),
        (f"It held 10{span('Up', '6')} tons of CO{span('Down', '2')}.{span('Up', '3')}", "It held 10^6 tons of CO2."),
        (f"Take {span('Greek', '5 m')}g &lt;daily&gt;.", "Take 5 μg <daily>."),
        (f"It shut in {span('Loop', '19')}{span('Loop', '60')}.", "It shut in 1960."),
        ('It<t:s t:c="999999999"/>shut<o:annotation><t:p>Wrong.</t:p></o:annotation>.', "It shut."),
        ('It <t:hidden-text t:is-hidden="true">never </t:hidden-text>shut.', "It shut."),
    ],
)
def test_runs(texts, runs, expected):
    assert texts(f"<t:p>{runs}</t:p>") == [expected]


def test_deleted_text_and_hidden_sections_are_left_out(texts):
    body = '<t:tracked-changes><t:changed-region t:id="a"><t:deletion><t:p>500</t:p></t:deletion></t:changed-region>'
    body += '</t:tracked-changes><t:section t:display="none"><t:p>It burned.</t:p></t:section><t:p>It had '
    body += '<t:change-start t:change-id="a"/>400<t:change-end t:change-id="a"/>'
    body += '<t:change-start t:change-id="b"/>40<t:change-end t:change-id="b"/> staff.</t:p>'
    assert texts(body) == ["It had 40 staff."]


def test_a_note_follows_its_paragraph_or_ends_a_draft(texts):
    body = f"<t:p>It had 40{NOTE} staff.</t:p><t:p>It shut.</t:p>"
    assert texts(body) == ["It had 40 staff.", "Counted in 1902.", "It shut."]
    assert texts(body, is_draft=True) == ["It had 40[^1] staff.", "It shut.", "[^1]: Counted in 1902."]


def test_check_boxes(texts):
    body = '<o:forms><form:form><form:checkbox form:id="a" form:label="Coal"/>'
    body += '<form:checkbox form:id="b" form:label="Water" form:current-state="checked"/></form:form></o:forms>'
    assert texts(body + '<t:p>Power: <draw:control draw:control="a"/><draw:control draw:control="b"/></t:p>') == [
        "Power: Water"
    ]


def test_a_table_with_merged_and_repeated_cells(texts):
    covered = "<table:covered-table-cell/>"
    body = table(
        cell("Town", 'table:number-rows-spanned="2"') + cell("Tons", 'table:number-columns-spanned="2"') + covered,
        covered + cell("2022") + cell("2023"),
        cell("Venn" + NOTE) + cell("410", 'table:number-columns-repeated="2"'),
        cell("Aln") + cell("") + cell("7") + cell("", 'table:number-columns-repeated="999999999"'),
    )
    assert texts(body) == ["Town: Venn; Tons 2022: 410; Tons 2023: 410", "Town: Aln; Tons 2023: 7", "Counted in 1902."]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (package("<t:p>It shut.</t:p>")[:-40], "is damaged. Open it"),
        (package("<t:p>It shut."), "is damaged"),
        (package("<t:list>" * 5000 + "</t:list>" * 5000), "is damaged"),
        (package("", manifest="<m><encryption-data/></m>"), "has a password. Save"),
        (package("<t:p>&a;</t:p>", '<!DOCTYPE c [<!ENTITY a "mill">]>'), "declares entities"),
        (package(table(cell("a"), attributes='table:number-rows-repeated="999999999"')), "repeats its cells"),
    ],
    ids=["cut", "broken", "deep", "locked", "entities", "repeats"],
)
def test_refusals(make_file, data, message):
    with pytest.raises(InputError, match=f"sources/mill.odt.*{message}"):
        list(odt.read(make_file("mill.odt", data)))


def test_either_property_strikes_text_out(make_file):
    body = f"<t:p>It had {span('Struck', '4000 ')}{span('Lined', '400 ')}40.</t:p>"
    [document] = odt.read(make_file("mill.odt", package(body)))
    assert document.sentences[0].text == "It had 40."
