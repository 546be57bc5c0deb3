"""Encoders of text: any from Hugging Face, or a small BERT pre-trained on code."""

import os
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from torch import Tensor, nn

from utango_hook.errors import UntangleError
from utango_hook.forecast.runtime import INPUT_TOKENS, padded_batches
from utango_hook.parallel import with_progress
from utango_hook.training.descent import Descent, muon_and_adam

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read on import.
import transformers

transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]

_VOCABULARY = 3000
UNKNOWN, START, MASK = "[UNK]", "[CLS]", "[MASK]"
_SPECIAL = ("[PAD]", UNKNOWN, START, MASK)
_SUBWORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\s_]"
_MASKED_SHARE = 0.15
_WAVES = 8


class Encoder(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        try:
            self.model = transformers.AutoModel.from_pretrained(name, attn_implementation="eager")
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
        except (OSError, ValueError, AttributeError) as error:
            cause = str(error).partition("\n")[0]
            raise UntangleError(
                f"cannot load the encoder {name} ({cause}); give a Hugging Face name or a folder"
            ) from None
        self.width: int = self.model.config.hidden_size

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """The mean over tokens: masked-token training gives the first token no special meaning."""
        states: Tensor = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def pretrain(texts: Sequence[str], folder: Path, epochs: int, log: Callable[[str], None]) -> None:
    torch.manual_seed(0)
    tokenizer = _tokenizer(texts)
    config = transformers.BertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=128,
        max_position_embeddings=INPUT_TOKENS,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        initializer_range=0.08,
    )
    model = transformers.BertForMaskedLM(config)
    _attend_to_neighbours(model.bert)
    pieces = [tuple(row.ids) for row in tokenizer.encode_batch_fast(list(texts))]
    batches = [
        (torch.tensor(ids), torch.tensor(mask)) for _, ids, mask in padded_batches(pieces, 64)
    ]
    descent = Descent(muon_and_adam(model, 4e-3, 0.01), epochs * len(batches))
    for epoch in range(1, epochs + 1):
        random.Random(epoch).shuffle(batches)
        total = 0.0
        for ids, mask in with_progress(batches, len(batches), f"Pre-training {epoch} of {epochs}"):
            asked = (torch.rand(ids.shape) < _MASKED_SHARE) & mask.bool()
            asked[0, 0] = True  # Never none.
            shown = ids.masked_fill(asked & (torch.rand(ids.shape) < 0.9), _SPECIAL.index(MASK))
            guesses = model.cls(model.bert(shown, mask).last_hidden_state[asked])
            total += descent.step(nn.functional.cross_entropy(guesses, ids[asked]))
        log(f"Pre-training {epoch} of {epochs}: loss {total / len(batches):.3f}")
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer)  # type: ignore[no-untyped-call]
    wrapped.save_pretrained(folder)
    model.bert.save_pretrained(folder)


@torch.no_grad()
def _attend_to_neighbours(bert: transformers.BertModel) -> None:
    """From random positions, a short run never finds word order and learns a bag of words."""
    positions = bert.embeddings.position_embeddings.weight
    angles = torch.arange(len(positions))[:, None] * 1.5 * 0.6 ** torch.arange(_WAVES)
    positions.zero_()
    positions[:, : 2 * _WAVES] = 0.2 * torch.cat([angles.sin(), angles.cos()], 1)
    attention = bert.get_submodule("encoder.layer.0.attention.self")
    waves = torch.eye(2 * _WAVES, positions.shape[1])
    for name in ("query", "key"):
        attention.get_parameter(f"{name}.weight")[: len(waves)] += waves


def _tokenizer(texts: Sequence[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(unk_token=UNKNOWN))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_SUBWORD), "removed", invert=True)
    trainer = trainers.BpeTrainer(
        vocab_size=_VOCABULARY,
        special_tokens=list(_SPECIAL),
        limit_alphabet=96,
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{START} $A", special_tokens=[(START, _SPECIAL.index(START))]
    )
    tokenizer.enable_truncation(INPUT_TOKENS)
    return tokenizer
