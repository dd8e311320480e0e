import pytest

from vlfoil.scoring.notes import checker_note
from vlfoil.scoring.run import Provenance

SIGLIP = ("google/siglip-base-patch16-224", "siglip")
SMOL = ("SmolVLM-256M-Instruct", "chat")


@pytest.mark.parametrize(
    ("checker", "model", "related"),
    [
        (SIGLIP, ("/tuned/best", "siglip2"), True),
        (SIGLIP, ("open_clip:ViT-B-16-SigLIP", "open_clip"), True),
        (SIGLIP, ("open_clip:ViT-B-32", "open_clip"), False),
        (SIGLIP, SMOL, False),
        (SMOL, ("openai:HuggingFaceTB/SmolVLM2-2.2B", "served"), True),
        (SMOL, ("Qwen/Qwen2-VL-2B", "chat"), False),
        ((None, None), SIGLIP, False),
    ],
)
def test_a_model_of_the_checkers_family_is_told_so(checker, model, related):
    provenance = Provenance(
        model={"name": model[0], "family": model[1]},
        corpus={"checker": checker[0], "checker_family": checker[1]},
        selection={},
    )
    assert bool(checker_note(provenance)) == related
