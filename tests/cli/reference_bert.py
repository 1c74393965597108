"""BERT's forward pass in NumPy and double precision, from the paper's formulas, as an oracle for embeddings."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from threadpoolctl import threadpool_limits

# DistilBERT's names for BERT's weights.
DISTILLED = {
    "encoder.layer": "transformer.layer",
    "attention.self.query": "attention.q_lin",
    "attention.self.key": "attention.k_lin",
    "attention.self.value": "attention.v_lin",
    "attention.output.dense": "attention.out_lin",
    "attention.output.LayerNorm": "sa_layer_norm",
    "intermediate.dense": "ffn.lin1",
    "output.dense": "ffn.lin2",
    "output.LayerNorm": "output_layer_norm",
}


def distilled(name):
    for usual, own in DISTILLED.items():
        name = name.replace(usual, own)
    return name


class ReferenceBert:
    def __init__(self, folder):
        config = json.loads((Path(folder) / "config.json").read_text())
        self.is_bert = config["model_type"] == "bert"
        self.layers = config["num_hidden_layers" if self.is_bert else "n_layers"]
        self.heads = config["num_attention_heads" if self.is_bert else "n_heads"]
        self.weights = {
            name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): values
            for name, values in load_file(Path(folder) / "model.safetensors").items()
        }

    def get(self, name):
        return self.weights[name if self.is_bert else distilled(name)]

    def dense(self, x, part):
        return x @ self.get(f"{part}.weight").T + self.get(f"{part}.bias")

    def norm(self, x, part):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-12)
        return x * self.get(f"{part}.weight") + self.get(f"{part}.bias")

    @threadpool_limits.wrap(1)  # threads only fight over matrices this small
    def states(self, ids):
        x = self.get("embeddings.word_embeddings.weight")[ids].astype(np.float64)
        x += self.get("embeddings.position_embeddings.weight")[: len(ids)]
        if self.is_bert:
            x += self.get("embeddings.token_type_embeddings.weight")[0]
        x = self.norm(x, "embeddings.LayerNorm")
        for layer in (f"encoder.layer.{place}" for place in range(self.layers)):
            q, k, v = (
                self.dense(x, f"{layer}.attention.self.{part}").reshape(len(ids), self.heads, -1).swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            mixed = (softmax(q @ k.swapaxes(1, 2) / np.sqrt(q.shape[2]), axis=2) @ v).swapaxes(0, 1).reshape(x.shape)
            x += self.dense(mixed, f"{layer}.attention.output.dense")
            x = self.norm(x, f"{layer}.attention.output.LayerNorm")
            wide = self.dense(x, f"{layer}.intermediate.dense")
            x += self.dense(wide * (1 + erf(wide / np.sqrt(2))) / 2, f"{layer}.output.dense")
            x = self.norm(x, f"{layer}.output.LayerNorm")
        return x


def pooled(states, pooling="mean"):
    vector = {"mean": states.mean(0), "cls": states[0], "max": states.max(0)}[pooling]
    return vector / np.linalg.norm(vector)
