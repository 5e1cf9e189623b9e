"""Telling languages apart, and their sentences, terms, figures and dates. No model is needed."""

import random
import subprocess
import sys

import pytest
from babel.numbers import format_decimal

from claimgraph.text.language import KNOWN, language_of, reading_in
from claimgraph.text.notation import in_english_notation, stated_scale
from claimgraph.text.quantities import quantities
from claimgraph.text.sentences import sentence_spans
from claimgraph.text.terms import terms


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Die Mühle wurde 1902 eröffnet.", "de"),
        ("Berlin hat 3 Flughäfen.", "de"),
        ("Le moulin a ouvert en 1902.", "fr"),
        ("El molino abrió en 1902.", "es"),
        ("Il mulino è stato aperto nel 1902.", "it"),
        ("Мельница открылась в 1902 году.", "ru"),
        ("工厂的收入是13.1万英镑。", "zh"),
        ("工場は1902年に開業した。", "ja"),
        ("افتتحت الطاحونة عام 1902.", "ar"),
        ("Er sah gestern The Lord of the Rings.", "de"),
        ("他出演了Gone with the Wind。", "zh"),
        ("Mylly avattiin vuonna 1902.", "fi"),
    ],
)
def test_a_short_sentence_tells_its_language(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "Leonardo da Vinci painted La Gioconda.",
        "Guillermo del Toro is Mexican.",
        "Penguins eat krill.",
        "Die Hard stars Bruce Willis.",
        "La vie en rose is a song.",
        "Ludwig van Beethoven met Carl von Weber.",
        "Zoë saw 東京 🙂",
        "Las Vegas earns $5bn per year.",
        "Plants die in de facto deserts.",
        "Town: Venn; 2022: 410",
        "α = 0.05, β = 0.2",
    ],
)
def test_foreign_names_do_not_make_english_foreign(text):
    assert language_of(text) == "en"


def test_what_is_expected_settles_only_what_is_open():
    assert [language_of(text, ["de"]) for text in ("1975.", "Shakespeare schrieb Hamlet.", "It is the mill.")] == [
        "de",
        "de",
        "en",
    ]


def test_plain_english_loads_no_detector_dictionary_or_locale():
    code = (
        "import sys; from claimgraph import Checker; "
        "Checker().search('When was the mill built?', 'The mill was built in 1902. It is on the river.'); "
        "print([name for name in ('py3langid', 'spellchecker', 'babel') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    "sentences",
    [
        ["Am 3. März 2021 kam Dr. Ott mit 1,2 Mio. Euro.", "Die Mühle ist aus dem 19. Jahrhundert.", "Sie ist alt."],
        ["M. Dupont est le maire de la ville.", "Il part en mars."],
        ["В 1902 г. доход был 5 млн. руб. в год.", "Это много."],
        ["磨坊于1902年开业。", "比率是１２．５％！"],
        ["मिल 1902 में खुली।", "वह पुरानी है।"],
        ["هل الطاحونة قديمة؟", "نعم، هي قديمة."],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[slice(*span)] for span in sentence_spans(text)] == sentences


@pytest.mark.parametrize(
    ("language", "text", "other"),
    [
        ("de", "die Mühlen", "der Mühle"),
        ("es", "los molinos", "el molino"),
        ("ru", "мельницы", "мельница"),
        ("ar", "الجسر", "جسر"),
    ],
)
def test_forms_of_a_word_are_one_term(language, text, other):
    with reading_in(language):
        assert terms(text) == terms(other)
        assert len(terms(text)) == 1
    assert terms(text) != terms(other)


@pytest.mark.parametrize(
    ("language", "text", "read"),
    [
        ("de", "1.234,5 km und 1,2 Millionen Leute", "1,234.5 km und 1.2 million Leute"),
        ("de", "rund 2 Billionen Euro am 03.05.2020, Version 3.10", "about €2 trillion am 3 May 2020, Version 3.10"),
        ("fr", "le 3 mars, 1 234,5 € ou 12 pour cent", "le 3 March, €1,234.5 ou 12%"),
        ("es", "el 3 de marzo de 2021, 5 mil millones de dólares", "el 3 March 2021, $5 billion"),
        ("zh", "2021年3月3日收入1.2亿美元和3万5000件", "3 March 2021 收入 $120 million 和 35,000 件"),
        ("ar", "بلغ ١٫٢ مليون دولار", "بلغ $1.2 million"),
        ("hi", "12 लाख लोग", "1.2 million लोग"),
        ("de", "0.125 mg, 1'234.50 CHF, 1.000.000.000 Leute", "0.125 mg, CHF 1234.50, 1,000,000,000 Leute"),
        (
            "de",
            "192.168.100.200, AB-1.234, 030 123 456, https://x.de/1.234",
            "192.168.100.200, AB-1.234, 030 123 456, https://x.de/1.234",
        ),
        ("ja", "1兆2000億円と1万2千500人", "¥1.2 trillion と 12,500 人"),
        (
            "zh",
            "3亿5千万人，3万5，3到5万，纽约5家，１２．５％",
            "350 million 人，35,000 ，30,000 到 50,000 ，纽约 5 家，12.5%",
        ),
        ("hi", "2 करोड़ 50 लाख", "25 million"),
        ("pt", "2 mil milhões", "2 billion"),
        ("es", "2 mil 500 millones", "2.5 billion"),
        ("tr", "5 BİN", "5,000"),
        ("ko", "제3조 1억 2000만", "제3조 120 million"),
        ("en", "1.234 and 3 mars", "1.234 and 3 mars"),
    ],
)
def test_figures_and_dates(language, text, read):
    assert in_english_notation(text, language) == read


def test_any_amount_as_a_language_writes_it_keeps_its_value():
    draw = random.Random(0)
    for language in KNOWN * 20:
        value = round(draw.random() * 10 ** draw.randint(1, 9), draw.randint(0, 3))
        written = format_decimal(value, locale=language)
        assert [own.value for own in quantities(in_english_notation(f"x {written} x", language))] == [value], written


def test_a_tables_scale():
    labels = {"de": "Umsatz (in Tausend Euro)", "zh": "收入（单位：万元）", "fr": "Mille et une nuits"}
    assert [stated_scale(label, language) for language, label in labels.items()] == ["Tausend", "万", ""]
