"""A pretrained image model, which turns photos, sketches and previews into vectors that can be compared."""

import io
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from cadscout.errors import CadscoutError
from cadscout.extras import needs_extra

SIDE = 224
"""Pixels. Nearly all pretrained image models take this."""


class ImageModel:
    """`name` is a model's name on Hugging Face, or a folder. No code that comes with a model is run."""

    def __init__(self, name: str) -> None:
        with needs_extra("photos", "search by photo"):
            import torch
            import transformers
        self.name, self._torch, self._lock = name, torch, threading.Lock()
        library: Any = transformers
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()
        try:
            model = library.AutoModel.from_pretrained(name, trust_remote_code=False)
            settings, _ = library.ImageProcessingMixin.get_image_processor_dict(name)
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise CadscoutError(f"cannot load the image model {name}: {reason}") from error
        self._model = getattr(model, "vision_model", model).eval()
        self._mean, self._spread = (np.float32(settings.get(f"image_{key}", 0.5)) for key in ("mean", "std"))

    def vectors(self, pictures: Sequence[bytes]) -> list[bytes]:
        """For square pictures from a reader process. A vector is bytes, and only its direction counts."""
        pixels = (np.stack(list(map(_pixels, pictures))) - self._mean) / self._spread
        with self._lock, self._torch.inference_mode():
            output = self._model(pixel_values=self._torch.from_numpy(pixels).permute(0, 3, 1, 2))
        # A transformer's first token stands for the whole picture, and a convolutional model pools its map.
        states = output.last_hidden_state.numpy()
        found = states[:, 0] if states.ndim == 3 else states.mean(axis=(2, 3))
        scaled = np.rint(found / np.abs(found).max(axis=1, keepdims=True) * 127).astype(np.int8)
        return [row.tobytes() for row in scaled]


@cache
def load_image_model(name: str) -> ImageModel:
    return ImageModel(name)


def _pixels(picture: bytes) -> Any:
    with Image.open(io.BytesIO(picture), formats=["PNG"]) as image:
        return np.asarray(image.convert("RGB").resize((SIDE, SIDE)), np.float32) / 255
