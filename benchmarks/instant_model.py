"""A plug-in that takes no time, so that a timing shows the cost of vlfoil itself."""

from hashlib import blake2b

import numpy as np
from PIL import Image


class InstantModel:
    def encode_images(self, images: list[Image.Image]) -> np.ndarray:
        return np.array(
            [np.asarray(image.resize((4, 4), Image.Resampling.NEAREST)).ravel() for image in images]
        )

    def encode_texts(self, captions: list[str]) -> np.ndarray:
        return np.array(
            [np.frombuffer(blake2b(text.encode(), digest_size=48).digest(), np.int8) for text in captions]
        )
