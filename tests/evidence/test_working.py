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
