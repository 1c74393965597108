"""A saved model on new files."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from firms import QUICK, cross_section, panel
from sklearn.metrics import roc_auc_score

FIXTURES = Path(__file__).parent.parent / "fixtures" / "format1"


def test_categories_keep_their_meaning(ledgerwood):
    frame = cross_section(900)
    frame["sector"] = np.where(
        frame.y + np.random.default_rng(1).random(900) > 0.7, "Tech", np.where(frame.index % 2, "Bank", "Energy")
    )
    model = ledgerwood("train", frame, "--target", "y", *QUICK).model
    everyone = ledgerwood("score", model, frame).csv().prediction
    tech = frame[frame.sector == "Tech"]
    for spelling in ("Tech", " TECH"):
        assert list(ledgerwood("score", model, tech.assign(sector=spelling)).csv().prediction) == list(
            everyone[tech.index]
        )
    mining = ledgerwood("score", model, tech.assign(sector="Mining"))
    assert f"In {len(tech)} rows, 'sector'" in mining.stderr
    assert "'Mining'" in mining.stderr
    assert list(mining.csv().prediction) == list(ledgerwood("score", model, tech.assign(sector=None)).csv().prediction)
    assert list(mining.csv().prediction) != list(everyone[tech.index])


def test_columns_are_matched_by_name(ledgerwood):
    names = ["Debt ratio %", "a, b", "R&D <net>", "净利润"]
    frame = cross_section().set_axis([*names, "y"], axis=1)
    model = ledgerwood("train", frame, "--target", "y", *QUICK).model
    plain = ledgerwood("score", model, frame, "--explain")
    assert set(plain.csv("contributions.csv").columns) == {"row", "base", *names, "raw_score"}
    assert list(ledgerwood("score", model, frame[names[::-1]].assign(extra="x")).csv().prediction) == list(
        plain.csv().prediction
    )
    assert "'a, b'" in ledgerwood("score", model, frame.drop(columns="a, b"), status=2).stderr


def test_contributions_add_up_through_blending_and_calibration(ledgerwood):
    frame = cross_section()
    scored = ledgerwood(
        "score", ledgerwood("train", frame, "--target", "y", "--effort", "quick").model, frame, "--explain"
    )
    parts = scored.csv("contributions.csv")
    np.testing.assert_allclose(
        parts.drop(columns=["row", "raw_score"]).sum(axis=1), parts.raw_score, rtol=1e-9, atol=1e-12
    )
    np.testing.assert_allclose(1 / (1 + np.exp(-parts.raw_score)), scored.csv().prediction, rtol=1e-12)
    assert "log-odds" in scored.stdout
    assert parts.columns.str.fullmatch(r"x\d [-/+*] x\d").any()


def test_a_panel_model_takes_history_from_the_file_and_keeps_every_row(ledgerwood):
    frame = panel()
    frame["y"] = (frame.groupby("firm").x3.diff() > 1.5).astype(int)
    model = ledgerwood("train", frame, "--target", "y", "--derive", "changes", *QUICK).model
    whole = ledgerwood("score", model, frame)
    assert "For 150 rows" in whole.stderr
    assert roc_auc_score(frame.y, whole.csv().prediction) > 0.999
    shuffled = pd.concat([frame, frame.head(3)]).sample(frac=1, random_state=0)
    scored = ledgerwood("score", model, shuffled).csv()
    assert list(scored.id) == list(shuffled.firm)
    assert list(scored.prediction) == list(whole.csv().prediction[shuffled.index])
    assert "'year'" in ledgerwood("score", model, frame.drop(columns="year"), status=2).stderr


def test_drift_is_reported(ledgerwood):
    model = ledgerwood("distress", cross_section(2000), "--target", "y", *QUICK).model
    new = cross_section(2000, seed=1)
    assert ledgerwood("score", model, new).summary["drift"]["verdict"] == "stable"
    moved = ledgerwood("score", model, new.assign(x1=new.x1 + 1.5))
    assert moved.summary["drift"]["verdict"] == "shifted"
    assert [name for name, index in moved.summary["drift"]["input_psi"].items() if index > 0.1] == ["x1"]
    assert "'x1'" in moved.stderr


@pytest.mark.parametrize("model", sorted(FIXTURES.glob("*.lw")), ids=lambda path: path.stem)
def test_models_of_format_1_score_as_they_did(ledgerwood, model):
    expected = pd.read_csv(FIXTURES / "expected.csv")[model.stem]
    np.testing.assert_allclose(
        ledgerwood("score", model, FIXTURES / "accounts.csv", "--explain").csv().select_dtypes(float).iloc[:, 0],
        expected,
        rtol=1e-6,
    )


@pytest.mark.parametrize(("name", "options"), [("imputed", []), ("text", ["--text-model", FIXTURES / "text/bert"])])
def test_models_of_format_1_with_rows_of_their_own_score_as_they_did(ledgerwood, name, options):
    folder = FIXTURES / name
    scored = ledgerwood("score", folder / "model.lw", folder / "firms.csv", *options).csv()
    np.testing.assert_allclose(scored.prediction, pd.read_csv(folder / "firms.csv").expected, atol=1e-4)


def test_every_kind_of_part_that_can_be_loaded_has_a_fixture():
    catalogue = (FIXTURES.parents[2] / "src/ledgerwood/analysis/catalogue.cpp").read_text()
    kinds = re.findall(r'\{"(\w+)", load_', catalogue)
    saved = b"".join(path.read_bytes() for path in FIXTURES.rglob("*.lw"))
    assert len(kinds) > 20
    # In CBOR, a short text follows a byte that holds its length.
    assert [kind for kind in kinds if b"kind" + bytes([0x60 + len(kind)]) + kind.encode() not in saved] == []


def test_unreadable_models_get_plain_messages(ledgerwood, tmp_path):
    whole = (FIXTURES / "auto.lw").read_bytes()
    for content, fragment in [
        (whole[: len(whole) // 2], "cut short"),
        (whole[:8] + b"\x63" + whole[9:], "Upgrade"),
        (b"a,b\n1,2\n", "not a Ledgerwood model"),
    ]:
        (tmp_path / "model.lw").write_bytes(content)
        assert fragment in ledgerwood("score", tmp_path / "model.lw", FIXTURES / "accounts.csv", status=2).stderr


def test_other_spellings_of_known_values_and_labels(ledgerwood):
    frame = cross_section().assign(
        listed=lambda frame: np.where(frame.x1 > 0, "yes", "no"),
        industry=lambda frame: np.where(frame.x2 > 0, 100, 200),
    )
    frame = frame.drop(columns=["x1", "x2"]).assign(y=np.where(frame.y, "bad", "good"))
    fit = ledgerwood("train", frame, "--target", "y", *QUICK)
    assert "probability of 'bad'" in fit.stderr
    plain = ledgerwood("score", fit.model, frame)
    assert plain.summary["drift"]["score_psi"] == 0
    respelled = frame.assign(
        listed=frame.listed == "yes", industry=frame.industry.astype(float), y=frame.y.where(frame.index > 0, "unknown")
    )
    scored = ledgerwood("score", fit.model, respelled).csv()
    assert scored.prediction.equals(plain.csv().prediction)
    assert list(scored.actual.isna()) == [True] + [False] * 599


def test_the_case_of_headers_changes_no_score(ledgerwood):
    frame = cross_section(columns=12)

    def scores(frame):
        return ledgerwood("score", ledgerwood("train", frame, "--target", "y", *QUICK).model, frame).csv().prediction

    assert scores(frame.rename(columns={"x5": "X5", "x9": "X9"})).equals(scores(frame))
