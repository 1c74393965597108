"""Embedding texts beside ONNX Runtime's Python package, and imputing from neighbours beside scikit-learn.

`./run bench text [embedding] [imputing] [choice] [--threads N...]`
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from sklearn.impute import KNNImputer
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from bench.tables import ROOT, chosen
from bench.timing import ours, print_row, timed

EXPORTED = "Xenova/all-MiniLM-L6-v2"
ITS_WEIGHTS = "sentence-transformers/all-MiniLM-L6-v2"
# Texts, and the fewest and most words in one.
CORPORA = {"names": (2000, 2, 7), "descriptions": (200, 40, 220)}
VOCABULARY = """the company designs makes sells and services natural gas pipelines turbines semiconductors software for
retail banking hospitals in north america europe asia through its subsidiaries photovoltaic petrochemical logistics"""

DEFAULT = "sentence-transformers/distiluse-base-multilingual-cased-v2"
# Model-labelled: five industries in each of six sectors.
ENGLISH = """Coal mining|Oil drilling|Natural gas pipelines|Petroleum refining|Shale gas
Hospitals|Medical devices|Pharmaceuticals|Dental clinics|Vaccines
Commercial banks|Life insurance|Securities brokers|Consumer loans|Asset management
Semiconductors|Application software|Cloud computing|Computer hardware|Network security
Dairy products|Breweries|Meat processing|Soft drinks|Snack foods
Airlines|Railways|Ocean shipping|Trucking|Ports and harbours"""
CHINESE = """煤炭开采|石油钻探|天然气管道|石油炼化|页岩气
医院|医疗器械|制药|牙科诊所|疫苗
商业银行|人寿保险|证券经纪|消费贷款|资产管理
半导体|应用软件|云计算|计算机硬件|网络安全
乳制品|啤酒酿造|肉类加工|软饮料|休闲食品
航空公司|铁路|远洋航运|卡车运输|港口码头"""


def peer_embeddings(texts: list[str], files: list[str], threads: int, batch: int) -> NDArray[np.float32]:
    """As sentence-transformers does it: sorted by length, and padded within a batch."""
    tokenizer = Tokenizer.from_file(files[0])
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(files[1], options)
    tokens = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
    order = np.argsort([len(ids) for ids in tokens])
    vectors = np.empty((len(texts), 384), np.float32)
    for first in range(0, len(texts), batch):
        rows = order[first : first + batch]
        ids = np.array([tokens[row] + [0] * (len(tokens[rows[-1]]) - len(tokens[row])) for row in rows])
        mask = (ids > 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        vectors[rows] = np.einsum("btw,bt->bw", states, mask.astype(np.float32))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def our_embeddings(texts: list[str], model: str, threads: int) -> tuple[float, NDArray[np.float64]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pd.DataFrame({"n": range(len(texts)), "about": texts}).to_csv(folder / "texts.csv", index=False)
        command = [str(ROOT / "build/bin/ledgerwood"), "embed", str(folder / "texts.csv"), "--text", "about", "--quiet"]
        command += ["--text-model", model, "--threads", str(threads), "--out", name]
        seconds, _ = timed(subprocess.check_call, command)
        return seconds, pd.read_csv(folder / "embeddings.csv").sort_values("row").filter(like="embedding_").to_numpy()


def embedding(thread_counts: list[int]) -> None:
    print("\nEmbedding: seconds to load MiniLM, tokenize and embed; ours also starts, reads and writes CSV\n")
    print_row("Texts", "Threads", "Weights", "Ledgerwood", "Python, best batch", "Lead", "Least cosine", header=True)
    files = [hf_hub_download(EXPORTED, file) for file in ("tokenizer.json", "onnx/model.onnx")]
    hf_hub_download(ITS_WEIGHTS, "model.safetensors")
    random = np.random.default_rng(0)
    for corpus, (count, fewest, most) in CORPORA.items():
        words = VOCABULARY.split()
        texts = [" ".join([*random.choice(words, random.integers(fewest, most)), str(i)]) for i in range(count)]
        for threads in thread_counts:
            runs = [timed(peer_embeddings, texts, files, threads, batch) for batch in (4, 32)]
            peer_seconds, expected = min(runs, key=lambda run: run[0])
            for weights, model in {"ONNX": EXPORTED, "safetensors": ITS_WEIGHTS}.items():
                seconds, vectors = our_embeddings(texts, model, threads)
                cells = f"{seconds:.2f}", f"{peer_seconds:.2f}", f"{peer_seconds / seconds:.2f}x"
                print_row(f"{count:,} {corpus}", threads, weights, *cells, f"{(vectors * expected).sum(1).min():.6f}")


def imputing(thread_counts: list[int]) -> None:
    print("\nImputing from five neighbours: seconds to fit and fill the training rows\n")
    print_row("Table", "Threads", "Ledgerwood", "scikit-learn", "Lead", header=True)
    for table in chosen([], ["poland"])[0]:
        scaled = StandardScaler().fit_transform(
            np.clip(table.train, *np.nanquantile(table.train, [0.01, 0.99], axis=0))
        )
        for threads in thread_counts:
            seconds = ours(table, "none", {"--impute": "knn"}, threads)[0]["fit"]
            with threadpool_limits(threads):
                peer_seconds, _ = timed(KNNImputer(weights="distance").fit_transform, scaled.astype(np.float32))
            print_row(table.label(), threads, f"{seconds:.2f}", f"{peer_seconds:.2f}", f"{peer_seconds / seconds:.1f}x")


def choice(thread_counts: list[int]) -> None:
    print("\nChoice of model: of 30 industries, those nearest to one of their own sector, or to their translation\n")
    print_row("Model", "English", "Chinese", "Translations", header=True)
    names = f"{ENGLISH}|{CHINESE}".replace("\n", "|").split("|")
    places = np.arange(30)
    for model in (DEFAULT, EXPORTED, "google-bert/bert-base-chinese"):
        english, chinese = np.split(our_embeddings(names, model, thread_counts[-1])[1], 2)
        alike = [((own @ own.T - 9 * np.eye(30)).argmax(1) // 5 == places // 5).sum() for own in (english, chinese)]
        print_row(model, *alike, ((chinese @ english.T).argmax(1) == places).sum())


def main(argv: list[str]) -> None:
    parts = {"embedding": embedding, "imputing": imputing, "choice": choice}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", choices=list(parts))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    arguments = parser.parse_args(argv)
    for name in arguments.parts or parts:
        parts[name](arguments.threads)
