import time

import pytest

from claimgraph.readers.wikitext import wikitext_document


def texts(markup):
    return [sentence.text for sentence in wikitext_document(markup, title="Orwell", source="").sentences]


@pytest.mark.parametrize(
    ("template", "shown"),
    [
        ("{{convert|412|km|mi}}", "412 km"),
        ("{{Convert|3|to|5|m|ft|abbr=on}}", "3 to 5 m"),
        ("{{cvt|6|ft|2|in|m}}", "6 ft 2 in"),
        ("{{convert|12|km2|sqmi|0}}", "12 km²"),
        ("{{convert|2|e6acre|km2}}", "2 million acres"),
        ("{{formatnum:5120}}", "5120"),
        ("{{nowrap|{{US$|5 million}}}}", "US$5 million"),
        ("{{birth date and age|df=y|1902|03|04}}", "4 March 1902"),
        ("{{death date and age|1950|1|2|1902|3|4}}", "2 January 1950"),
        ("{{as of|2020|5|lc=y}}", "as of May 2020"),
        ("{{val|1.2|e=5|u=kg}}", "1.2 × 10^5 kg"),
        ("{{frac|2|1|4}}", "2 1/4"),
        ("{{coord|52|3|N|1|9|E}}", "52°3′N 1°9′E"),
        ("{{lang|fr|le moulin}}", "le moulin"),
        ("1902{{ndash}}50", "1902–50"),
        ("{{PAGENAME}}", "Orwell"),
    ],
)
def test_templates_keep_their_facts(template, shown):
    assert texts(f"It is {template} here.") == [f"It is {shown} here."]


@pytest.mark.parametrize(
    "markup",
    [
        "It is long.<ref>Atlas</ref> [[File:R.jpg|thumb|200px|Bank]] [[Category:Rivers]]",
        "It is '''''long'''''.<ref name=a/><REF name=b>{{cite|''x}}</REF><!-- Really? -->",
        "{{Short description|River}}__NOTOC__\n[[It]] is [[Length|lo]]ng{{efn|Or wide}}.\n[[de:Orwell]]",
        "It ({{IPA|x}}; {{audio|y}}) is [https://example.org long].[https://example.org]",
        "[[Image:R.jpg|thumb|The [[bank]]]]It&nbsp;is <span id=a>long</span>.\n<gallery>\nA.jpg|Bank\n</gallery>",
        "It is <center>long.\n== References ==\n* Atlas of rivers.\n=== Maps ===\n* Sheet 4.",
    ],
)
def test_markup_does_not_leak(markup):
    assert texts(markup) == ["It is long."]


def test_tags_that_are_never_closed_are_dropped():
    assert texts("It is long.<ref> " * 3000) == ["It is long."] * 3000


def test_lists_and_headings_are_not_glued():
    document = wikitext_document("It is long\n\nIt is wide\n==Fish==\n* Pike\n** Eel\nBoth bite.", title="O", source="")
    assert [(item.text, item.location) for item in document.sentences] == [
        ("It is long", ""),
        ("It is wide", ""),
        ("Pike", "Fish"),
        ("Eel", "Fish"),
        ("Both bite.", "Fish"),
    ]


@pytest.mark.parametrize(
    "head",
    [
        '{| class="wikitable"\n|+ Population\n|-\n! Town !! 2022 !! 2023',
        '{|\n|+ style="color:red" | Population\n! scope="col" | Town\n! 2022\n! 2023',
        "== Population ==\n:{|\n| Town || 2022 || 2023",
    ],
)
def test_a_row_keeps_its_headers_and_caption(head):
    table = head + "\n|-\n| [[Venn]] || align=right | {{formatnum:410}} || 520\n|}"
    assert texts(table) == ["Population. Town: Venn; 2022: 410; 2023: 520"]


def test_an_infobox_gives_keys_and_values():
    box = "{{Infobox river\n| image = R.jpg\n| length_km = 412\n| depth =\n| towns = {{plainlist|\n* Venn\n* Orr}}\n}}"
    assert texts(box + "It is long.") == ["Length km: 412", "Towns: Venn, Orr", "It is long."]


def test_a_fraction_stays_apart_from_the_number_before_it():
    assert texts("It is 1{{frac|1|2}} or 2{{frac|4}} miles.") == ["It is 1 1/2 or 2 1/4 miles."]


def test_an_infobox_keeps_a_width_or_style_that_is_a_fact():
    facts = "width=40 m|architectural_style=Gothic|ship_class=Venn|colours=Red"
    styling = "box_width=22em|bodystyle=wide|label_style=color:red|color1=#fff|background_color=red"
    assert texts(f"{{{{Infobox bridge|{facts}|{styling}}}}}") == [
        "Width: 40 m",
        "Architectural style: Gothic",
        "Ship class: Venn",
        "Colours: Red",
    ]


@pytest.mark.parametrize(
    "opening",
    [
        *("{{a| ", "{{{a| ", "[[a| ", "{|\n|a\n", "\n{| a |} ", "{{a|[[b|", "[mailto:a ", "[http://a [[b]] "),
        *("[[a|[http://b ]]", "<b>a ", "<é>a ", '<b a="x> </b>', '{|\n|a="b|\n|}\n', " ,"),
    ],
)
def test_markup_that_is_never_closed_takes_no_long_time(opening):
    start = time.process_time()
    assert texts("It is long.\n\n" + opening * (80_000 // len(opening)) + "</b>}}")[0] == "It is long."
    assert time.process_time() - start < 10


def test_a_template_may_end_the_attributes_of_its_cell():
    table = '{|\n! Town !! 2022 !! 2023 !! 2024\n|-\n| Venn\n| colspan="2" {{yes}} || {{no}}\n|}'
    assert texts(table) == ["Town: Venn; 2022, 2023: Yes; 2024: No"]


def test_the_last_of_a_repeated_attribute_counts():
    assert texts('{|\n! colspan="2" colspan="1" | Town !! People\n|-\n| Venn || 410\n|}') == ["Town: Venn; People: 410"]
