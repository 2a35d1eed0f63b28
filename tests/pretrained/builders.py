import string
from itertools import product

from focus import Corpus, Sentence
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


# Two people touch, and the first is also in a span of another label.
SPANS = [(0, 1, "PER"), (0, 3, "PAIR"), (2, 3, "PER"), (3, 4, "PER"), (6, 7, "LOC")]


def homes(gold):
    return Corpus(
        Sentence(
            id=f"{person}{town}",
            language="en",
            question=f"Where does {person} live?",
            tokens=[person, "and", "Hugo", "Iris", "live", "in", town],
            group=person,
            gold=gold,
        )
        for person, town in product(PEOPLE[:6], TOWNS)
    )


def tiny_model(folder, task="ForSequenceClassification", kind="deberta-v2", seed=0):
    """A real architecture with a few random weights, which needs no download."""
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
        **{"id2label": NLI} if task == "ForSequenceClassification" else {},
        **_DEBERTA if kind == "deberta-v2" else {},
    )
    torch.manual_seed(seed)
    getattr(transformers, f"AutoModel{task}").from_config(config).save_pretrained(folder)
    return folder
