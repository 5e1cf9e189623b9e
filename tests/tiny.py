"""Tiny checkpoints with random weights, for testing the wiring."""

import string

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
ARCHITECTURES = {
    "bert": {},
    "roberta": {"type_vocab_size": 2, "pad_token_id": 0, "max_position_embeddings": 130},
    "deberta-v2": {
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "norm_rel_ebd": "layer_norm",
        "pos_att_type": ["p2c", "c2p"],
        "position_buckets": 16,
        "pooler_hidden_size": 32,
    },
}
NLI_LABELS = ("entailment", "neutral", "contradiction")


def save_tiny(folder, architecture="bert", *, labels=NLI_LABELS, order=None, **options):
    """A model that reads letter by letter. `order` permutes the classifier's outputs, and their labels with them."""
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *string.printable]
    tokenizer = Tokenizer(models.WordLevel({token: number for number, token in enumerate(vocabulary)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split("", "isolated")
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token="[PAD]",
        sep_token="[SEP]",
        model_input_names=["input_ids", "token_type_ids", "attention_mask"],
    ).save_pretrained(folder)

    order = list(order or range(len(labels)))
    settings = {"max_position_embeddings": 128, **SIZES, **ARCHITECTURES[architecture], **options}
    id2label = {number: labels[source] for number, source in enumerate(order)}
    config = transformers.AutoConfig.for_model(architecture, vocab_size=len(vocabulary), id2label=id2label, **settings)
    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    if order != sorted(order):
        model.classifier.weight.data = model.classifier.weight.data[order]
        model.classifier.bias.data = model.classifier.bias.data[order]
    model.save_pretrained(folder)
    return str(folder)
