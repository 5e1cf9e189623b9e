"""Makes a document of pages."""

import re
from itertools import groupby

from claimgraph.core.records import Document
from claimgraph.readers.blocks import INFERRED, Block, Heading, Paragraph, Table
from claimgraph.readers.builder import block_document
from claimgraph.readers.file import File
from claimgraph.readers.pages.flow import Flow, Line
from claimgraph.readers.pages.grids import Grid
from claimgraph.readers.pages.hyphens import Joiner
from claimgraph.readers.pages.page import Page
from claimgraph.readers.tables.captions import TABLE_CAPTION
from claimgraph.readers.ticks import UNTICKED


def page_document(file: File, pages: list[Page], title: str = "") -> Document:
    flow, join = Flow(pages), Joiner(span.text for page in pages for span in page.spans).join
    blocks: list[Block] = []
    claimed = None
    for index, block in enumerate(flow.blocks):
        if isinstance(block, Grid):
            around = [*flow.blocks[max(0, index - 1) : index], *flow.blocks[index + 1 : index + 2]]
            captions = [other for other in around if isinstance(other, list) and TABLE_CAPTION.match(other[0].text)]
            claimed = next((other for other in captions if other is not claimed), None)
            blocks.append(Table(block.rows, join([line.text for line in claimed])[0] if claimed else "", block.places))
            continue
        text, starts = join([line.text for line in block])
        places = [(start, line.place) for start, line in zip(starts, block, strict=True)]
        is_answer = (
            blocks and not isinstance(blocks[-1], Table) and blocks[-1].text.endswith((":", ".)")) and not block[0].bold
        )
        blocks.append(
            Heading(text, INFERRED, block[0].place)
            if flow.is_heading(block) and not is_answer
            else Paragraph(text, places)
        )
    if flow.unread:
        cure = "Add it as a spreadsheet or CSV."
        file.warn(f"{file.source}, {page_list(flow.unread)}: a table's columns are unclear, so it is left out. {cure}")
    marked = [(page.number, span.text) for page in pages for span in page.spans]
    if (empty := [n for n, text in marked if UNTICKED in text]) and not any(
        re.search("[☒☑]", text) for _, text in marked
    ):
        cure = "If they are bullets, add the text in another format."
        file.warn(f"{file.source}, {page_list(empty)}: no box is ticked, so what stands by one is left out. {cure}")
    printed = _printed_title(flow)
    return block_document(file, blocks, title or (join([line.text for line in printed])[0] if printed else file.title))


def page_list(numbers: list[int]) -> str:
    """As in "page 2" and "pages 2-4, 7"."""
    numbers = sorted(set(numbers))
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"pages {listed}" if len(numbers) > 1 else f"page {listed}"


def _printed_title(flow: Flow) -> list[Line]:
    """The largest heading, or else line of capitals, at the start of the first page."""
    opening = [own for own in flow.blocks[:4] if isinstance(own, list) and own[0].place.page == 1]
    headings = [own for own in opening if flow.is_heading(own) and not re.match(r"\d\d?[. ]|.*:$", own[0].text)]
    capitals = [own[:1] for own in opening if own[0].text.isupper() and own[0].text.count(" ") > 2]
    return max(headings or capitals, key=lambda block: block[0].size, default=[])
