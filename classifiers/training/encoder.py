"""The pretrained multilingual encoder that the shipped models learn from."""

from typing import Any

import torch

from cadscout.errors import CadscoutError

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def load_encoder() -> tuple[Any, Any]:
    """Its tokenizer and its model, from the Hugging Face hub or its local cache."""
    import transformers

    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
        return tokenizer, transformers.AutoModel.from_pretrained(ENCODER, use_safetensors=True)
    except OSError as error:
        raise CadscoutError(f"cannot download {ENCODER} from the Hugging Face hub") from error


def fast_precision() -> torch.autocast:
    """Sixteen-bit products are three times as fast where the processor has them, and slower elsewhere."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())
