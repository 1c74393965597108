"""A BERT with random weights and a given tokenizer, small enough for tests that need no meaning."""

import json

import numpy as np
from reference_bert import distilled
from safetensors.numpy import save_file

WIDTH = 64
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "coal", "gas", "wind", "##s", "Coal"]


def write_bert(folder, family="bert", tokens=None, prefix="", kind=np.float32, seed=0, layers=1):
    """Without a count of tokens, it also gets WORDS as its vocabulary."""
    folder.mkdir(exist_ok=True)
    if tokens is None:
        (folder / "vocab.txt").write_text("\n".join(WORDS) + "\n")
    tables = {"word": tokens or len(WORDS), "position": 512} | ({"token_type": 2} if family == "bert" else {})
    shapes = {f"embeddings.{table}_embeddings.weight": (rows, WIDTH) for table, rows in tables.items()}
    parts = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in (f"encoder.layer.{place}" for place in range(layers)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            parts[f"{layer}.attention.{part}"] = (WIDTH, WIDTH)
        parts |= {f"{layer}.intermediate.dense": (96, WIDTH), f"{layer}.output.dense": (WIDTH, 96)}
        parts |= {f"{layer}.attention.output.LayerNorm": (WIDTH,), f"{layer}.output.LayerNorm": (WIDTH,)}
    for part, shape in parts.items():
        scale, shift = ("gamma", "beta") if prefix and "Norm" in part else ("weight", "bias")
        shapes |= {f"{part}.{scale}": shape, f"{part}.{shift}": shape[:1]}
    random = np.random.default_rng(seed)
    weights = {
        prefix + (name if family == "bert" else distilled(name)): (0.3 * random.standard_normal(shape)).astype(kind)
        for name, shape in shapes.items()
    }
    save_file(weights, folder / "model.safetensors")
    keys = (
        ("hidden_size", "num_hidden_layers", "num_attention_heads")
        if family == "bert"
        else ("dim", "n_layers", "n_heads")
    )
    (folder / "config.json").write_text(
        json.dumps({"model_type": family, **dict(zip(keys, (WIDTH, layers, 4), strict=True))})
    )
    return folder
