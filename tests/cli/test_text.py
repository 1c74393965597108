"""Text inputs, against Hugging Face's `tokenizers`, a BERT in NumPy and scikit-learn. Real models are downloaded."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import hf_hub_download
from reference_bert import ReferenceBert, pooled
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from small_bert import WORDS, write_bert
from tokenizers import Tokenizer

MINILM = "Xenova/all-MiniLM-L6-v2"
ITS_WEIGHTS = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [
    "Coal mining",
    "The Company's subsidiaries (U.S. & overseas) sold $1,204.50m of LNG-powered turbines in FY2023!",
    "公司主要从事风力发电、光伏组件及锂电池的研发，生产和销售。",
    "钠离子电池 and PV概念",
    "Société Générale, Ørsted, Škoda, İş Bankası, ΟΔΟΣ and Cafe\u0301 Müller",
    "한국전력공사 ガスと電力 Газпром",
    "tabs\tand\nlines, zero\u200bwidth, no\u00a0break and 😀",
    "a [SEP] in the text, [sep] and x[MASK]y",
    "z" * 100 + " " + "z" * 101,
    " ".join(f"segment {i} refines crude oil and sells 天然气;" for i in range(90)),
]
ENERGY = ["Coal mining", "Oil drilling", "Natural gas pipelines", "Petroleum refining", "Shale gas exploration"]
HEALTH = ["Hospitals", "Medical devices", "Pharmaceuticals", "Dental clinics", "Cancer drug research"]


@pytest.fixture
def embed(ledgerwood, tmp_path):
    """The token ids and embedding of each text, in order."""

    def run(texts, model, *options):
        pd.DataFrame({"n": range(len(texts)), "about": texts}).to_parquet(tmp_path / "texts.parquet")
        result = ledgerwood("embed", tmp_path / "texts.parquet", "--text", "about", "--text-model", model, *options)
        table = result.csv("embeddings.csv", lineterminator="\n").sort_values("row")
        assert table.row.tolist() == list(range(1, len(texts) + 1))
        return [list(map(int, ids.split())) for ids in table.token_ids], table.filter(like="embedding_").to_numpy()

    return run


def their_ids(tokenizer, texts, most=256):
    tokenizer.no_padding()
    tokenizer.enable_truncation(most)
    return [encoding.ids for encoding in tokenizer.encode_batch(texts)]


def tokenizer_of(model):
    return Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))


def random_texts(count, seed):
    """Runs of Latin, accents, punctuation, Chinese and any other character, in which neighbours interact."""
    random = np.random.default_rng(seed)
    blocks = [(1, 128), (97, 123), (97, 123), (128, 0x600), (0x300, 0x370), (0x2000, 0x2070), (0x4E00, 0x5200)]
    blocks += [(0x600, 0xD800), (0xE000, 0x20000), (0x20000, 0x30000)]

    def run():
        return "".join(map(chr, random.integers(*blocks[random.integers(len(blocks))], random.integers(1, 5))))

    return [f"{i} {''.join(run() for _ in range(12))}." for i in range(count)]


def test_ids_and_embeddings_equal_pythons_on_the_real_model(embed):
    texts = TEXTS + random_texts(5, 0)
    expected_ids = their_ids(tokenizer_of(MINILM), texts)
    assert max(map(len, expected_ids)) == 256
    hf_hub_download(ITS_WEIGHTS, "config.json")
    reference = ReferenceBert(Path(hf_hub_download(ITS_WEIGHTS, "model.safetensors")).parent)
    states = [reference.states(ids) for ids in expected_ids]
    for model, pooling in [(MINILM, "mean"), (MINILM, "cls"), (MINILM, "max"), (ITS_WEIGHTS, "mean")]:
        ids, vectors = embed(texts, model, "--text-pooling", pooling)
        assert ids == expected_ids
        cosines = (vectors * [pooled(own, pooling) for own in states]).sum(1)
        np.testing.assert_allclose(cosines, 1, atol=1e-6, err_msg=f"{model}, {pooling}")


@pytest.mark.parametrize(
    "model", [MINILM, "google-bert/bert-base-chinese", "sentence-transformers/distiluse-base-multilingual-cased-v2"]
)
def test_ids_equal_pythons_on_random_text_and_on_every_character(embed, tmp_path, model):
    tokenizer = tokenizer_of(model)
    folder = write_bert(tmp_path / "bert", tokens=tokenizer.get_vocab_size(), layers=0)
    shutil.copy(hf_hub_download(model, "tokenizer.json"), folder)
    planes = [*range(1, 0xD800), *range(0xE000, 0x30000), *range(0xE0000, 0xE0200), sys.maxunicode]
    every = [" ".join(f"a{chr(code)}b" for code in planes[first : first + 100]) for first in range(0, len(planes), 100)]
    texts = TEXTS + random_texts(2000, 1) + every
    ours, theirs = embed(texts, folder, "--text-tokens", 512)[0], their_ids(tokenizer, texts, 512)
    assert [text for text, a, b in zip(texts, ours, theirs, strict=True) if a != b] == []


@pytest.mark.parametrize("layout", [{"family": "distilbert"}, {"prefix": "bert."}, {"kind": np.float16}])
def test_each_layout_of_weights_is_read(embed, tmp_path, layout):
    folder = write_bert(tmp_path / "bert", layers=2, **layout)
    ids, vectors = embed(["Coal winds gas", "oil"], folder)
    assert ids == [[2, 5, 7, 8, 6, 3], [2, 1, 3]]
    np.testing.assert_allclose(vectors, [pooled(ReferenceBert(folder).states(own)) for own in ids], atol=1e-5)


def test_a_vocabulary_file_follows_its_settings(embed, tmp_path):
    folder = write_bert(tmp_path / "bert")
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    assert embed(["Coal coal"], folder)[0] == [[2, WORDS.index("Coal"), WORDS.index("coal"), 3]]


@pytest.mark.parametrize("model", [MINILM, ITS_WEIGHTS])
def test_an_embedding_depends_on_no_other_text_nor_on_threads(embed, model):
    texts = [f"{word} {i}" for word in ("oil", "maker of steel pipes", "a " * 120) for i in range(7)]
    together = embed(texts, model, "--threads", 2)[1]
    np.testing.assert_array_equal(embed(texts[3::7], model, "--threads", 1)[1], together[3::7])


@pytest.mark.parametrize("distinct", [12, 200])  # fewer and more than an embedding's length
def test_components_are_those_of_the_training_rows(ledgerwood, embed, tmp_path, distinct):
    folder, random = write_bert(tmp_path / "bert"), np.random.default_rng(0)
    texts = list(dict.fromkeys(" ".join(random.choice(WORDS[5:8], 9)) for _ in range(400)))[: distinct + 20]
    vectors = embed(texts, folder)[1]
    rows, y = random.integers(distinct, size=500), random.standard_normal(500)
    pca = PCA(3, svd_solver="full").fit(vectors[rows])
    expected = LinearRegression().fit(pca.transform(vectors[rows]), y).predict(pca.transform(vectors))
    # The last texts are in the file, but have no label.
    table = pd.DataFrame({"about": np.array(texts)[[*rows, *range(distinct, distinct + 20)]], "y": [*y, *[None] * 20]})
    options = "--text", "about", "--text-model", folder, "--text-components", 3, "--learner", "linear", {"alpha": 0}
    model = ledgerwood("train", table, "--target", "y", *options).model
    scored = ledgerwood("score", model, pd.DataFrame({"about": texts, "n": 1})).csv()
    np.testing.assert_allclose(scored.prediction, expected, atol=1e-4)


def firms(rows=360):
    """Every description differs, and only its meaning tells of failure."""
    random = np.random.default_rng(0)
    industry = random.choice(ENERGY + HEALTH, rows)
    return pd.DataFrame(
        {
            "firm": [f"F{i}" for i in range(rows)],
            "industry": industry,
            "description": [f"{name}, founded {1600 + i}" for i, name in enumerate(industry)],
            "size": random.standard_normal(rows),
            "failed": (random.random(rows) < np.where(np.isin(industry, ENERGY), 0.7, 0.05)) * 1,
        }
    )


def test_distinct_descriptions_are_learnt_explained_and_scored_when_unseen(ledgerwood):
    options = "--target", "failed", "--text", "description", "--text-model", MINILM, "--effort", "quick"
    run = ledgerwood("distress", firms().drop(columns="industry"), *options)
    held_out = run.csv()
    assert held_out.prediction[held_out.actual == 1].mean() > 2 * held_out.prediction[held_out.actual == 0].mean()
    assert "identifiers" not in run.stderr

    unseen = ["Offshore crude oil wells and gas fields", "Surgery and medicines for patients", None]
    scored = ledgerwood("score", run.model, pd.DataFrame({"description": unseen, "size": 0}), "--explain")
    predictions, parts = scored.csv(), scored.csv("contributions.csv")
    assert predictions.prediction[0] > 0.4 > 0.2 > predictions.prediction[1]
    assert predictions.reason_1[0] == f'text of description reads "{unseen[0]}"'
    assert list(parts) == ["row", "base", "size", "text of description", "raw_score"]
    np.testing.assert_allclose(parts.iloc[:, 1:-1].sum(axis=1), parts.raw_score, atol=1e-6)
    assert "not trained on" not in scored.stderr

    reordered = firms().assign(description=lambda table: "A firm in " + table.description).iloc[::-1]
    assert ledgerwood("score", run.model, reordered).summary["drift"]["input_psi"]["text of description"] < 0.01


def test_the_industry_is_a_category_and_a_text_and_is_drawn(ledgerwood, embed):
    table = firms().replace("Hospitals", "R&D <labs>")
    options = "--text", "industry,description", "--text-model", MINILM, "--learner", "logit"
    run = ledgerwood("distress", table, "--target", "failed", "--industry", "industry", *options)
    columns = ledgerwood("score", run.model, table.head(3), "--explain").csv("contributions.csv").columns
    assert {"industry", "text of industry", "text of description"} <= set(columns)
    assert "description" not in columns

    places = pd.DataFrame(run.summary["model"]["text_map"]).query("input == 'text of industry'").set_index("text")
    assert places.rows.to_dict() == table.industry.value_counts().to_dict()
    vectors = pd.DataFrame(embed(places.index, MINILM)[1], places.index)
    expected = PCA(2, svd_solver="full").fit(vectors.loc[table.industry]).transform(vectors)
    ours = places[["first", "second"]].to_numpy()
    np.testing.assert_allclose(ours, expected * np.sign((ours * expected).sum(0)), atol=1e-4)
    page = (run.out / "report.html").read_text()
    assert "The text of industry in PCA space" in page
    assert "R&D <labs>" not in page


def test_unknown_and_cut_texts_are_counted(ledgerwood):
    table = pd.DataFrame({"about": ["煤炭开采与洗选", "Coal", "oil " * 20], "n": 1})
    run = ledgerwood("embed", table, "--text", "about", "--text-model", MINILM, "--text-tokens", 16)
    assert "1 of 3 distinct texts are mostly unknown tokens to the text model, such as '煤炭开采与洗选'" in run.stderr
    assert "only the first 16 tokens are read of 1 longer text" in run.stderr


@pytest.fixture
def trained(ledgerwood, tmp_path):
    """A table, and a model fitted to it with the BERT in tmp_path/bert."""
    table = pd.DataFrame({"about": ["coal", "gas", "wind", "coal gas"] * 5, "y": [1.0, 2.5, 3.0, 2.0] * 5})
    options = "--text", "about", "--text-model", write_bert(tmp_path / "bert"), "--learner", "linear"
    return table, ledgerwood("train", table, "--target", "y", *options).model


def test_a_moved_encoder_is_named_again(ledgerwood, trained, tmp_path):
    table, model = trained
    before = ledgerwood("score", model, table).csv()
    moved = (tmp_path / "bert").rename(tmp_path / "moved")
    assert "--text-model" in ledgerwood("score", model, table, status=2).stderr
    pd.testing.assert_frame_equal(ledgerwood("score", model, table, "--text-model", moved).csv(), before)


@pytest.mark.parametrize("change", ["weights", "vocabulary"])
def test_another_encoder_is_refused(ledgerwood, trained, tmp_path, change):
    table, model = trained
    if change == "weights":
        write_bert(tmp_path / "bert", seed=1)
    else:
        (tmp_path / "bert/vocab.txt").write_text("\n".join(WORDS).replace("gas\nwind", "wind\ngas"))
    assert "is not the one that this model was trained with" in ledgerwood("score", model, table, status=2).stderr


def test_the_same_weights_in_another_format_are_accepted(ledgerwood):
    table = firms(40)
    options = "--target", "failed", "--text", "industry", "--text-model", MINILM, "--learner", "logit"
    model = ledgerwood("train", table, *options).model
    other = ledgerwood("score", model, table, "--text-model", ITS_WEIGHTS).csv()
    np.testing.assert_allclose(other.prediction, ledgerwood("score", model, table).csv().prediction, atol=1e-4)


@pytest.mark.parametrize(
    ("file", "contents", "message"),
    [
        ("model.safetensors", lambda whole: whole[:-100], "cut short"),
        ("model.safetensors", lambda _: b"version https://git-lfs", "not safetensors"),
        ("config.json", lambda _: b"<html>", "cannot be used"),
        ("config.json", lambda whole: whole.replace(b'"bert"', b'"gpt2"'), "has no onnx/model.onnx"),
        ("vocab.txt", lambda whole: b"oil\n" * 50 + whole, "cannot be used"),
        ("vocab.txt", lambda _: b"coal", "lacks [UNK]"),
        ("tokenizer.json", lambda _: json.dumps({"model": {"type": "BPE"}, "normalizer": None}).encode(), "WordPiece"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused(ledgerwood, tmp_path, file, contents, message):
    path = write_bert(tmp_path / "bert") / file
    path.write_bytes(contents(path.read_bytes() if path.exists() else b""))
    assert message in ledgerwood("embed", firms(5), "--text", "industry", "--text-model", path.parent, status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--text", "descriptoin"], "Did you mean 'description'?"),
        (["--text", "failed"], "--text names 'failed'"),
        (["--text", "description", "--drop", "description"], "--drop"),
        (["--text-model", MINILM], "no effect without --text"),
        (["--text", "description", "--text-model", "./nowhere"], "neither a folder nor"),
    ],
)
def test_mistaken_options_are_refused(ledgerwood, options, message):
    assert message in ledgerwood("train", firms(40), "--target", "failed", *options, status=2).stderr
