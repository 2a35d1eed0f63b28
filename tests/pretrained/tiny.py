"""Real architectures with a few random weights, which need no download."""

import string

from tests.assessment.builders import PEOPLE, TOWNS

LONGEST = 46
NLI = {0: "CONTRADICTION", 1: "ENTAILMENT", 2: "NEUTRAL"}
_WORDS = (
    *PEOPLE,
    *TOWNS,
    *["where", "does", "live", "lives", "in", "and", "the", "home", "is", "think"],
)
_DEBERTA = {
    "relative_attention": True,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "pooler_hidden_size": 32,
}


def tiny_model(folder, task="ForSequenceClassification", kind="deberta-v2", seed=0, labels=NLI):
    import torch
    import transformers

    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *".,?[]"]
    pieces += [*(f"##{letter}" for letter in letters), *map(str.lower, _WORDS)]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=LONGEST + 2,
        initializer_range=0.15,
        pad_token_id=0,
        **{"hidden_dim" if kind == "distilbert" else "intermediate_size": 32},
        **{"id2label": labels} if task == "ForSequenceClassification" else {},
        **_DEBERTA if kind == "deberta-v2" else {},
    )
    torch.manual_seed(seed)
    getattr(transformers, f"AutoModel{task}").from_config(config).save_pretrained(folder)
    return folder
