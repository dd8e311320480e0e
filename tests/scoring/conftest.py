import pytest

TOWER = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of a random CLIP and a random SigLIP."""
    import torch
    import transformers

    torch.manual_seed(0)
    letters = "abcdefghijklmnopqrstuvwxyz0123456"
    tokens = [*letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = transformers.CLIPTokenizer(vocab={token: n for n, token in enumerate(tokens)}, merges=[])
    ends = {"bos_token_id": len(tokens) - 2, "eos_token_id": len(tokens) - 1, "pad_token_id": len(tokens) - 1}
    towers = {
        "text_config": TOWER | ends | {"vocab_size": len(tokens), "max_position_embeddings": 77},
        "vision_config": TOWER | {"image_size": 32, "patch_size": 8},
    }
    parts = {
        "clip": (
            transformers.CLIPModel(transformers.CLIPConfig(**towers)),
            transformers.CLIPProcessor(transformers.CLIPImageProcessorPil(size=40, crop_size=32), tokenizer),
        ),
        "siglip": (
            transformers.SiglipModel(transformers.SiglipConfig(**towers)),
            transformers.SiglipProcessor(
                transformers.SiglipImageProcessorPil(size={"height": 32, "width": 32}), tokenizer
            ),
        ),
    }
    folders = {family: str(tmp_path_factory.mktemp(family)) for family in parts}
    for family, pieces in parts.items():
        for piece in pieces:
            piece.save_pretrained(folders[family])
    return folders
