"""Has Ragas and DeepEval write each of their exports, into the current folder."""

from deepeval import evaluate
from deepeval.dataset import ConversationalGolden, Golden
from deepeval.dataset import EvaluationDataset as Goldens
from deepeval.metrics import ExactMatchMetric
from deepeval.test_case import LLMTestCase, Turn
from ragas import EvaluationDataset, MultiTurnSample, SingleTurnSample
from ragas.messages import AIMessage, HumanMessage, ToolCall, ToolMessage

QUESTION, ANSWER, PAGES = "When?", "In 1902.", ["It's old.", "| a | b |\n|---|---|\n| 1 | 2 |"]

calls = [ToolCall(name="search", args={"page": n}) for n in range(2)]
turns = [HumanMessage(content=QUESTION), AIMessage(content="", tool_calls=calls)]
turns += [*(ToolMessage(content=page) for page in PAGES), AIMessage(content=ANSWER)]
samples = {
    "ragas": SingleTurnSample(
        user_input=QUESTION, response=ANSWER, retrieved_contexts=PAGES, reference_contexts=["No."]
    ),
    "ragas-chat": MultiTurnSample(user_input=turns),
}
for name, sample in samples.items():
    EvaluationDataset([sample]).to_csv(f"{name}.csv")
    EvaluationDataset([sample]).to_jsonl(f"{name}.jsonl")

case = {"input": QUESTION, "actual_output": ANSWER, "retrieval_context": PAGES, "expected_output": "No."}
chat = [Turn(role="user", content=QUESTION), Turn(role="assistant", content=ANSWER, retrieval_context=PAGES)]
for name, golden in {
    "deepeval": Golden(**case),
    "deepeval-chat": ConversationalGolden(scenario="", turns=chat),
}.items():
    for format in ("csv", "json", "jsonl"):
        Goldens(goldens=[golden]).save_as(format, ".", name)
evaluate([LLMTestCase(**case)], [ExactMatchMetric()])
