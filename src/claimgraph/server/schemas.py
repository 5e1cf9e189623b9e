"""The shapes of requests and answers. Requests are validated by them; answers are only described."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

_MILL = "The Venn mill opened in 1902. It employed 40 people. It closed in 1950."

Label = Literal["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"]


class GivenText(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    text: str
    id: str | int | None = Field(None, description="What verdicts call it, and what the text may cite it by.")
    title: str | None = None
    url: str | None = Field(None, description="Shown as its source. It is never opened.")


class _Request(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    evidence: list[str | GivenText] | None = Field(
        None, fail_fast=True, description="Texts that join the server's own evidence, for this request alone."
    )
    use_sources: bool = Field(True, description="False leaves out the sources that the server was started with.")
    use_wikipedia: bool = Field(True, description="False leaves out Wikipedia, if the server was started with it.")


class VerifyRequest(_Request):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"claims": ["The Venn mill opened in 1920."], "evidence": [_MILL]}]}
    )

    claims: list[str] = Field(fail_fast=True, description="One statement each.")


class CheckRequest(_Request):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"text": "The Venn mill opened in 1902. It closed in 1975.", "evidence": [_MILL]}]
        }
    )

    text: str | None = Field(None, description="Plain text or Markdown. Give this or `messages`.")
    messages: list[Any] | None = Field(
        None,
        description="A chat in OpenAI's or Anthropic's shape. The assistant's last turn is checked, or else `text`. "
        "Tool results are evidence, and earlier turns never are.",
    )
    question: str | None = Field(None, description="What the text answers. It is never evidence.")


class CheckForm(_Request):
    evidence: list[str] | None = Field(None, description="Texts that join the server's own evidence.")  # type: ignore[assignment]
    text: str | None = Field(None, description="Plain text or Markdown. Give this or `file`.")
    file: bytes | None = Field(None, description="The text as a file, in any format that claimgraph reads.")
    question: str | None = Field(None, description="What the text answers. It is never evidence.")
    sources: list[bytes] = Field([], description="Files that join the evidence, for this request alone.")


class Cell(BaseModel):
    header: str
    text: str
    is_operand: bool = Field(description="Whether `working` has its figure.")


class Evidence(BaseModel):
    document: str = Field(
        description="The document's id. A request's texts with none are evidence-1, evidence-2 and so on."
    )
    title: str
    source: str = Field(description="The file or URL; empty for text given with no `url`.")
    location: str = Field(description="The page, heading or row.")
    page: int | None = Field(description="A PDF's page or a deck's slide, from 1.")
    sentence: int = Field(description="The sentence's number in its document, from 0.")
    text: str = Field(description="The source's own words.")
    start: int = Field(description="Where the sentence starts in the document's text, in characters.")
    end: int
    relevance: float = Field(description="How well it matches the claim, from 0 to 1.")
    weight: float = Field(description="Its share in the verdict.")
    label: Label | None = Field(description="Its document's stance; null if that was not judged.")
    cells: list[Cell] = Field(description="Its filled cells, if it is a table's row.")
    before: str = Field("", description="In a report, the source's sentence before it.")
    after: str = Field("", description="In a report, the source's sentence after it.")


class Difference(BaseModel):
    text: str = Field(description="The claim's words.")
    start: int = Field(description="Where they start in `claim`.")
    end: int
    evidence: int = Field(description="The place, from 0, of the sentence in `evidence`.")
    evidence_text: str = Field(description="What the source has in their place.")
    evidence_start: int = Field(description="Where that starts in the sentence's `text`.")
    evidence_end: int


class Span(BaseModel):
    start: int = Field(
        description="Where it starts in the report's `text`, or for a lone verdict in `claim`, in Unicode characters."
    )
    end: int
    text: str = Field(description="The words as they were written.")


class _Verdict(BaseModel):
    claim: str = Field(description="The wording that was checked.")
    outcome: str = Field(description="The headline: supported, refuted, unsettled, conflict, miscited or unchecked.")
    label: Label | None = Field(description="Null if the claim could not be checked.")
    probabilities: dict[str, float] = Field(description="By label.")
    conflict: bool = Field(description="Whether one document supports the claim and another refutes it.")
    evidence: list[Evidence] = Field(description="Most decisive first.")
    differences: list[Difference] = Field(description="The words that the evidence contradicts.")
    unbacked: list[Span] = Field(description="The words that it does not mention, where it bears on the others.")
    working: str | None = Field(description="The calculation that it rests on, whose operands are in `evidence`.")
    risk: float | None = Field(description="From 0 to 1, the chance that a person would mark it as a fault.")
    error: str = Field("", description="Why the claim could not be checked. Absent otherwise.")


class Verdict(_Verdict):
    id: int = Field(description="The claim's number in the request, from 1.")
    format: int = Field(description="The version of this shape.")


class Citation(Span):
    reference: str = Field(description="The words that name the work; empty for a bare number or id.")
    document: str | None = Field(description="The id of the source that it names; null if there is none.")
    source: str = Field(description="That source's file or URL.")
    label: Label | None = Field(description="That source's label for the claim.")
    outcome: str = Field(
        description="backs, backs part, elsewhere, does not back, contradicts, no reference, not a source or unchecked."
    )
    fails: bool = Field(description="Whether it flags the report.")
    backed_by: str | None = Field(description="For elsewhere, the id of the source that does back the claim.")


class CheckedClaim(Span, _Verdict):
    language: str = Field(description="The ISO 639-1 code of the language that it was read in.")
    citations: list[Citation] = Field(description="The writer's own.")
    implied: list[str] = Field(description="Unbacked words that it takes from the question or from earlier text.")
    missing: list[str] = Field(description="For not enough info, its figures that the passages found do not have.")


class Skipped(Span):
    reason: str = Field(description="Such as question, heading, code, reasoning, reference, refusal or opinion.")


class Report(BaseModel):
    source: str = Field(description="The uploaded file's name; empty for text given directly.")
    counts: dict[str, int] = Field(description="The number of claims with each label.")
    outcomes: dict[str, int] = Field(description="The number with each outcome. A conflict counts only as that.")
    supported: float | None = Field(description="The share of the claims that are supported; null if there is none.")
    flagged: bool | None = Field(
        description="Whether a claim is refuted, lacks evidence, is in conflict or is miscited. Null if none is, "
        "but one could not be checked. With a calibration, whether `risk` is past its cut."
    )
    risk: float | None = Field(description="That of the riskiest claim; 0 with no claim, and null if none was checked.")
    claims: list[CheckedClaim]
    skipped: list[Skipped] = Field(description="The spans that make no claim.")
    sources_to_add: list[str] = Field(description="The cited works that are not among the sources.")
    unread: list[str] = Field(description="The sources and pages that could not be read.")
    warnings: list[str]
    question: str | None = Field(description="What the text answers, or the turns of the chat that lead to it.")
    text: str = Field(description="What the spans point into.")
    version: str = Field(description="claimgraph's.")
    models: dict[str, Any]
    settings: dict[str, Any]
    format: int = Field(description="The version of this shape.")


class Health(BaseModel):
    status: Literal["loading", "ready"]
    ready: bool


class Info(BaseModel):
    version: str
    sources: bool = Field(description="Whether the server has sources of its own.")
    wikipedia: bool = Field(description="Whether it searches Wikipedia.")
    requests: int = Field(description="The requests in the queue, those being answered included.")
    queue: int = Field(description="The most that it holds.")
    claims_checked: int = Field(description="Since the server started.")
    limits: dict[str, int]


class Error(BaseModel):
    detail: str = Field(description="What is wrong, and the cure.")
