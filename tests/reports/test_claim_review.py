import json
from dataclasses import replace

from claimgraph.reports.claim_review import render_claim_review


def test_each_verdict_is_a_draft_review(report):
    collection = json.loads(render_claim_review(report))
    reviews = collection["hasPart"]
    assert [review["reviewRating"]["alternateName"] for review in reviews] == [
        *("Supported", "Refuted by these sources", "Not enough info", "Sources conflict")
    ]
    assert {(review["@type"], review["creativeWorkStatus"]) for review in reviews} == {("ClaimReview", "Draft")}
    refuted = reviews[1]
    assert refuted["claimReviewed"] == "The Venn mill closed in 1975."
    assert refuted["itemReviewed"]["text"] == "It closed in 1975."
    assert '"1975" where a source has "1950"' in refuted["reviewRating"]["ratingExplanation"]
    assert [quote["text"] for quote in refuted["citation"]] == ["It closed 🌊 in 1950.", "The mill employed 40 people."]


def test_it_tells_what_was_left_out(report):
    description = json.loads(render_claim_review(report))["description"]
    assert all(words in description for words in ("have no record: 1.", *report.unread, *report.warnings))


def test_it_invents_nothing_and_gives_away_no_folder(report):
    pairs = []
    data = render_claim_review(report)
    json.loads(data, object_pairs_hook=pairs.extend)
    assert not {key for key, _ in pairs} & {"author", "publisher", "datePublished", "ratingValue"}
    assert [value for key, value in pairs if key == "url"] == ["https://wiki.example/w?oldid=7&x=1"]
    assert "drafts/" not in data
    assert "sources/" not in data


def test_it_names_itself_early_even_with_no_claim(report):
    start = render_claim_review(replace(report, claims=(), warnings=("w" * 3000,))).encode()[:2000]
    assert b"claimgraph" in start
    assert b"ClaimReview" in start


def test_markup_survives_and_cannot_close_a_script_element(markup_report, markup):
    data = render_claim_review(markup_report)
    assert "<" not in data
    assert json.loads(data)["hasPart"][0]["claimReviewed"] == markup
