import random
import re
from fractions import Fraction

import pytest
from readers.saved_files import read_all, save

from claimgraph.core.records import Case
from claimgraph.evidence.premises import document_premises
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.evidence.working import whole
from claimgraph.evidence.working.facts import worked_out
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.readers import rows
from claimgraph.readers.given import given_document

MILLS = """Bales spun

| Mill | County | Wool 2022 | Wool 2023 | Flax 2023 |
|---|---|---|---|---|
| Venn | Kent | 400 | 520 | 80 |
| Esk | Fife | 900 | 810 | 130 |
| Ure | Kent | 150 | 310 | 40 |
| West Ure | Kent | 50 | 360 | 250 |
"""
ACCOUNTS = """Accounts (in millions of dollars)

| | 2023 | 2022 |
|---|---|---|
| Revenue | 4,200 | 2,150 |
| Interest expense | (30) | (20) |
| Net income (loss) | 310 | (45) |
| Earnings per share | 1.20 | (0.18) |
"""
LIFE = "Anne Bell\n\n| Field | Value |\n|-|-|\n| Born | 4 May 1902 |\n| Died | 3 May 1980 |\n| Trades | Dyer, weaver |"


def case_of(claim, *documents):
    store = EmbeddedStore.in_memory(given_document(own, "a") if isinstance(own, str) else own for own in documents)
    return worked_out(Case(claim, tuple(Retriever([store]).retrieve(claim)[:12])), [store])


def workings(claim, *documents):
    return [fact.working for fact in case_of(claim, *documents).facts]


def premise(claim, text):
    return document_premises(case_of(claim, text))[0].text


@pytest.mark.parametrize(
    ("claim", "text", "working"),
    [
        ("Venn's wool output rose 99% in 2023.", MILLS, "(520 − 400) / 400 = 30%"),
        ("Esk spun 7 fewer bales of wool in 2023 than in 2022.", MILLS, "810 − 900 = −90"),
        ("Ure's wool output doubled between 2022 and 2023.", MILLS, "310 / 150 = 2.07"),
        ("Esk spun more flax than Venn.", MILLS, "130 > 80"),
        ("Venn and Esk together spun 999 bales of flax.", MILLS, "80 + 130 = 210"),
        ("The mills in Kent spun 999 bales of flax in total.", MILLS, "80 + 40 + 250 = 370"),
        ("The average mill spun 999 bales of flax.", MILLS, "(80 + 130 + 40 + 250) / 4 = 125"),
        ("West Ure spun half of all the flax.", MILLS, "250 / (80 + 130 + 40 + 250) = 50%"),
        ("Esk spun the most flax.", MILLS, "Flax 2023, of 4: 250 (West Ure) ≥ 130 (Esk) ≥ 40 (Ure)"),
        ("Two of the mills are in Kent.", MILLS, "rows with County Kent = 3 of 4"),
        ("Interest expense rose by 10% in 2023.", ACCOUNTS, "(30 − 20) / 20 = 50%"),
        ("Anne Bell died at the age of 78.", LIFE, "3 May 1980 − 4 May 1902 = 77 years"),
        ("Anne Bell had three trades.", LIFE, "items under Trades = 2"),
        (
            "The two sheds hold 99 looms in all.",
            "The east shed holds 12 looms. The west shed holds 30 looms.",
            "12 + 30 = 42",
        ),
        ("The guild grew by 9 members.", "The guild had 48 members in 2020 and 63 members in 2024.", "63 − 48 = 15"),
        ("The toll rose by 10%.", "The toll was raised from £0.10 to £0.30.", "(0.3 − 0.1) / 0.1 = 200%"),
        (
            "The race is 5 m longer than the weir.",
            "The race is 1.2 km long. The weir is 300 m long.",
            "1.2 − 0.3 = 0.9",
        ),
        ("Turnout rose 3 points.", "Turnout was 46% in 2024, up from 31% in 2020.", "46 − 31 = 15"),
        (
            "The mill reopened six days after the flood.",
            "The flood came on 27 February 1904. The mill reopened on 7 March 1904.",
            "7 March 1904 − 27 February 1904 = 9 days",
        ),
    ],
)
def test_the_words_choose_the_operation_and_the_operands_whatever_the_figure(claim, text, working):
    assert workings(claim, text)[0] == working


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("Venn spun 520 bales of wool in 2023.", MILLS),
        ("The harbour's takings rose by 30%.", MILLS.replace("Wool 2022", "Silk")),
        ("The mills spun 460 bales of flax in total.", MILLS.replace("| 40 |", "| n/a |")),
        ("West Ure spun the most flax.", MILLS.replace("| 40 |", "| |")),
        ("The mills spun 500 bales of flax in total.", MILLS.replace("Bales spun", "Selected mills")),
        ("The mills spun 500 bales of flax in total.", MILLS + "| … | … | … | … | … |"),
        ("The guild grew by 15%.", "The guild grew by 31% between 2020 and 2024, from 48 members to 63 members."),
    ],
)
def test_nothing_is_worked_out_of_what_is_stated_unnamed_or_incomplete(claim, text):
    assert workings(claim, text) == []


@pytest.mark.parametrize(
    ("claim", "text", "words"),
    [
        ("Revenue was $9 in 2023.", ACCOUNTS, "Revenue; 2023: $4,200 million"),
        ("Revenue was about $4.2 billion in 2023.", ACCOUNTS, "2023: $4.2 billion"),
        ("Net income was $45 million in 2022.", ACCOUNTS, "2022: a loss of $45 million"),
        ("Earnings per share were $9 in 2023.", ACCOUNTS, "2023: 1.20;"),
        ("Revenue was more than $5 billion in 2023.", ACCOUNTS, "(less than $5 billion)"),
        ("Revenue almost doubled in 2023.", ACCOUNTS, "That is almost doubled."),
        ("Revenue more than doubled in 2023.", ACCOUNTS, "That is not more than doubled."),
        ("The open rate was 42%.", '{"name": "Spring", "open_rate": 0.42}', "open rate: 42%"),
        (
            "Sales were ₹9.",
            "Sales (₹ crore)\n\n| | 2023 | 2022 |\n|-|-|-|\n| Sales | 1,20,500 | 90 |",
            "₹1,20,500 crore",
        ),
    ],
)
def test_a_cell_is_read_with_its_unit_scale_and_sign(claim, text, words):
    assert words in premise(claim, text)


def test_a_total_takes_in_every_part_of_a_long_file_and_none_with_a_broken_row(tmp_path, monkeypatch):
    for module in (rows, whole):
        monkeypatch.setattr(module, "MAX_PART_SENTENCES", 100)
    lines = ["Shed,Fibre,Bales", *(f"S{n},{'Flax' if n % 2 else 'Wool'},{n}" for n in range(1, 351))]
    claim = "The sheds hold 999 bales of flax in total."
    documents, _ = read_all(save(tmp_path, "a.csv", "\n".join(lines)))
    assert (len(documents), workings(claim, *documents)) == (4, [f"sum of 175 rows = {175**2:,}"])
    lines[200] = "S200,Flax,1,200"
    assert workings(claim, *read_all(save(tmp_path, "a.csv", "\n".join(lines)))[0]) == []


@pytest.mark.parametrize("seed", range(60))
def test_a_working_is_what_its_cited_cells_give(seed):
    draw, names = random.Random(seed), ["Arlow", "Bexley", "Corve", "Dalby", "Emsley", "Frome"]
    cells = {name: [Fraction(draw.randrange(10, 99999), 10) for _ in range(3)] for name in names}
    lines = [f"| {name} | {' | '.join(f'{float(own):,.1f}' for own in row)} |" for name, row in cells.items()]
    text = "\n".join(["| Shop | Tents 2022 | Tents 2023 | Radios 2023 |", "|-|-|-|-|", *lines])
    one, two = draw.sample(names, 2)
    (old, new, radios), others = cells[one], cells[two][2]
    claim, used, right = [
        (f"{one}'s tents rose by 7% from 2022 to 2023.", [old, new], 100 * (new - old) / old),
        (f"{one} and {two} together sold 700 radios.", [radios, others], radios + others),
        (f"The gap between {one} and {two} in radios was 700.", [radios, others], abs(radios - others)),
        (f"{one} and {two} sold 700 radios on average.", [radios, others], (radios + others) / 2),
    ][seed % 4]
    fact = case_of(claim, text).facts[0]
    cited = (own.cite(operands=[column]).cells for own, column in zip(fact.operands, fact.columns, strict=True))
    figures = [Fraction(cell.text.replace(",", "")) for row in cited for cell in row if cell.is_operand]
    sum_, result = fact.working.replace(",", "").replace("−", "-").split(" = ")
    worked = eval(re.sub(r"[\d.]+", r'Fraction("\g<0>")', sum_)) * (100 if result.endswith("%") else 1)
    assert sorted(figures) == sorted(used)
    assert worked == right
    assert abs(Fraction(result.rstrip("%")) - right) <= Fraction(1, 200)


def table(*lines, caption="Bales spun"):
    head, *body = (f"| {line.replace(';', ' | ')} |" for line in lines)
    return "\n".join([caption, "", head, "|-" * (lines[0].count(";") + 1) + "|", *body])


FLAX = ("Mill;Flax;Wool", "Venn;80;10", "Esk;100;20", "Ure;40;60")
YEARS = table("Mill;2020;2021;2022;2023", "Venn;500;100;200;300", "Esk;7;8;9;5")
MEAN, SUM = "The average mill spun 999 bales of flax.", "The mills spun 999 bales of flax in total."
SECTIONS = table("Mill;Flax;Wool", "Kent:;;", "Venn;80;1", "Ure;40;2", "Fife:;;", "Esk;100;4", "Tay;7;9")
LONG = table("Year;Flax", *(f"{2010 + n};{11 + n}" for n in range(9)))


@pytest.mark.parametrize(
    ("claim", "text", "working"),
    [
        *(
            (MEAN, table(*FLAX, f"{name};220;90"), "(80 + 100 + 40) / 3 = 73.33")
            for name in ("Nationwide", "Britain", "Kent total", "All mills", "Sub total")
        ),
        (SUM, table(*FLAX, "All Saints;5;5"), "80 + 100 + 40 + 5 = 225"),
        (SUM, table(*FLAX, "Tay;1987;5"), "80 + 100 + 40 + 1,987 = 2,207"),
        (SUM, table(*FLAX, "All other;5;5"), "80 + 100 + 40 + 5 = 225"),
        (MEAN, table(*FLAX[:3], "Kent;180;30", FLAX[3]), "(80 + 100 + 40) / 3 = 73.33"),
        ("Kent spun 999 bales of flax in total.", SECTIONS, "80 + 40 = 120"),
        ("Flax came to 999 in total between 2010 and 2018.", LONG, "sum of 9 rows = 135"),
        ("Venn's output rose by 9%.", YEARS, "(300 − 200) / 200 = 50%"),
        ("Venn's output has risen by 9% since 2021.", YEARS, "(300 − 100) / 100 = 200%"),
        ("Venn's output rose every year since 2021.", YEARS, "200 > 100; 300 > 200"),
        ("Venn spun 9% less flax than Esk.", table(*FLAX), "(80 − 100) / 100 = −20%"),
        ("Esk spun a quarter more flax than Venn.", table(*FLAX), "(100 − 80) / 80 = 25%"),
        ("Net income rose by 9% in 2023.", ACCOUNTS, "310 > (−45)"),
        ("The net loss grew by 9% in 2023.", ACCOUNTS.replace("310", "(90)"), "(90 − 45) / 45 = 100%"),
        ("Interest expense rose by $9 million in 2023.", ACCOUNTS.replace("(30)", "30"), "30 − (−20) = 50"),
        ("The mills paid 999 in total payments.", table("Mill;Payments", "Venn;80", "Esk;-30"), "80 + (−30) = 50"),
        (
            "Two of the mills are in Kent.",
            MILLS.replace("Venn | Kent", "Venn | kent"),
            "rows with County kent = 3 of 4",
        ),
        (
            "Two mills in Kent spun more than 100 bales of flax.",
            MILLS,
            "rows with County Kent and Flax 2023 more than 100 = 1 of 4",
        ),
        (
            "The guild grew by 9 members.",
            "The guild had 48 members in 2020, before it reached 63 members in 2024.",
            "63 − 48 = 15",
        ),
    ],
)
def test_the_operands_are_the_ones_meant(claim, text, working):
    assert workings(claim, text)[:1] == [working]


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        (SUM, table("Mill;Flax", "Venn;80", "Esk;100", "Ure;40", "Britain;220")),
        (SUM, table(*FLAX, "of which dyed;5;5")),
        (MEAN, table(*FLAX[:2], "Total Recall;5;5", *FLAX[2:])),
        (MEAN, table(*FLAX, "Tay;-;5")),
        (SUM, table(*FLAX, "Bales per loom;2;3")),
        (SUM, table(*FLAX, caption="The ten largest mills")),
        (SUM, table(*FLAX) + "\n\n" + table(FLAX[0], "Tay;1;2", "Dee;3;5", caption="Bales spun (continued)")),
        ("The mills other than Venn and Esk spun 999 bales of flax in total.", table(*FLAX)),
        ("Venn and Esk had a combined growth of 99%.", table("Mill;Growth", "Venn;8%", "Esk;3%")),
        ("Venn spun half of the total flax.", table("Mill;Flax", "Venn;0", "Total;0")),
        ("Esk spun more flax than Venn.", table(*FLAX, "Venn;300;1")),
        ("Kent spun the most flax.", MILLS),
        ("Venn spun 12 bales of flax.", MILLS),
        ("Venn's output rose by 9% over three years.", YEARS),
        ("Venn's output rose every year.", YEARS.replace("| 100 |", "| n/a |")),
        ("The mill reopened 9 days after the flood.", "The flood came on 27 February. The mill reopened on 7 March."),
        (
            "The mill reopened 9 days after the flood.",
            "The mill reopened on 3 January 1904. The flood had come on 28 December.",
        ),
    ],
)
def test_nothing_is_worked_out_of_doubtful_operands(claim, text):
    assert workings(claim, text) == []


def test_a_ratio_at_its_bound_is_at_least_that():
    assert "That is at least doubled." in case_of("Venn's output at least doubled in 2022.", YEARS).facts[0].text


@pytest.mark.parametrize("seed", range(10))
def test_odd_cells_and_claims_raise_nothing(seed):
    draw = random.Random(seed)
    figures = ["0", "0", "-3", "(4)", "7", "12", "$5", "0.4", "9%", "3 km", "-", "", "9" * 26, "29 February", "2020"]
    names = ["Venn", "Esk", "Total", "All", "Costs", "Born", "the", "…", "", "2021", "2022"]
    headers = ["Flax", "2021", "2022", "2023", "Rate", "Total", "", "Cost (km)"]
    words = (
        "Venn;Esk;flax;costs;rose by;fell;0%;5%;0;two;half of;a third less than;doubled;in total;on average;most;"
        "every year;since 2021;in 2022;more than 3;than;days after;aged 30;ratio;only;share of;1e999;loss;rate"
    )
    for _ in range(8):
        width = draw.randint(1, 4)
        cells = draw.sample(figures, draw.randint(1, 5))
        lines = [";".join([draw.choice(names), *draw.choices(cells, k=width)]) for _ in range(draw.randint(1, 6))]
        text = table(";".join(["Mill", *draw.sample(headers, width)]), *lines)
        store = EmbeddedStore.in_memory([given_document(text, "a")])
        found = tuple(Retriever([store]).retrieve("bales spun mill")[:12])
        for _ in range(25):
            case = worked_out(Case(" ".join(draw.sample(words.split(";"), 7)), found), [store])
            assert all(fact.operands and fact.working for fact in case.facts)
            document_premises(case)
