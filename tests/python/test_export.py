"""Exported models in ONNX Runtime and XGBoost, against our own scores."""

import json

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import xgboost
from banks import banks
from cases import BANKS, BOOST, LABELS, accounts
from firms import cross_section
from small_bert import WORDS, write_bert

import ledgerwood as lw

FEW = {"n_estimators": 20}


def awkward_rows(seed):
    """Gaps, ties, zeros to divide by, a wide range, a name that XGBoost forbids, and categories with gaps."""
    random = np.random.default_rng(seed)
    frame = cross_section(900, seed=seed, shift=-1).rename(columns={"x4": "R&D <net>"})
    frame["x3"] = frame.x3.where(random.random(900) > 0.2 + 0.3 * frame.y)
    frame["count"] = random.poisson(1 + frame.y)
    frame["assets"] = np.exp(10 * frame.x2)
    frame["debt"] = frame.assets * np.exp(0.4 * frame.y + random.normal(0, 0.5, 900))
    sectors = np.array(["Bank", "Énergie", "Tech", "矿业", "Retail", "Steel", None])
    frame["sector"] = sectors[(random.integers(0, 5, 900) + 2 * frame.y * random.integers(0, 2, 900))]
    frame["amount"] = frame.x1 - frame.x2 + (frame.sector == "Tech") + random.normal(size=900)
    frame["grade"] = pd.cut(frame.amount, [-99, -1, 1, 99], labels=["a", "b", "c"]).astype(str)
    return frame


def new_rows():
    frame = awkward_rows(1)
    frame.loc[:30, "x1"] = np.nan  # training saw no gap here
    frame.loc[20:50, "sector"] = "Unseen"
    frame.loc[40:60, "x2"] = np.inf
    return pd.concat([frame, awkward_rows(0)], ignore_index=True)  # training rows lie on the thresholds


def trained(target, **options):
    frame = awkward_rows(0).drop(columns=list({"y", "amount", "grade"} - {target}))
    return lw.train(frame, target=target, **options).model


def our_scores(model, frame):
    table = model.score(frame).predictions
    shares = table.filter(like="probability_")
    return shares.to_numpy() if shares.shape[1] else table[["prediction"]].to_numpy()


def onnx_outputs(folder, frame):
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    feed = {
        each.name: frame[[each.name]].fillna("").to_numpy(object)
        if each.type == "tensor(string)"
        else frame[[each.name]].to_numpy(np.float32)
        for each in session.get_inputs()
    }
    return dict(zip([each.name for each in session.get_outputs()], session.run(None, feed), strict=True))


def xgboost_scores(folder, frame):
    columns = {}
    for each in json.loads((folder / "summary.json").read_text())["inputs"]:
        column = frame[each["name"]].replace(np.inf, np.nan)
        if "categories" in each:
            column = pd.Categorical(column.where(column.isin(each["categories"])), each["categories"])
        columns[each.get("xgboost_name", each["name"])] = column
    scores = xgboost.Booster(model_file=folder / "xgboost.json").inplace_predict(pd.DataFrame(columns))
    return scores.reshape(len(frame), -1)


SUMS_OF_TREES = [
    ("y", {"learner": "boost"}),
    ("y", {"learner": "boost", "set": FEW, "resample": "smote", "select": 4, "search": {"max_depth": [2, 4]}}),
    ("y", {"learner": "symmetric_boost", "set": FEW}),
    ("y", {"learner": "forest", "set": FEW, "calibration": "none"}),
    ("y", {"learner": "cart", "calibration": "none"}),
    ("amount", {"learner": "boost", "set": FEW}),
    ("amount", {"learner": "extra_trees", "set": FEW}),
    ("grade", {"learner": "boost", "set": FEW}),
    ("grade", {"learner": "boost", "set": FEW, "resample": "undersample"}),
    ("grade", {"learner": "forest", "set": FEW}),
]
ONNX_ALONE = [
    ("y", {}),
    ("amount", {"effort": "quick"}),
    ("y", {"learner": "forest", "set": FEW}),
    ("y", {"learner": "rusboost", "set": FEW, "clip_inputs": 0.05, "impute": "median", "scale": "standard"}),
    ("y", {"learner": "rank_logit"}),
    ("y", {"learner": "stack", "set": {"members": "boost,rank_logit", "boost.n_estimators": 20}}),
    ("grade", {"learner": "lda", "scale": "rank"}),
]


@pytest.mark.parametrize(("target", "options"), SUMS_OF_TREES, ids=str)
def test_a_sum_of_trees_scores_alike_in_both(tmp_path, target, options):
    model, frame = trained(target, **options), new_rows()
    model.export(tmp_path)
    ours = our_scores(model, frame)
    np.testing.assert_allclose(onnx_outputs(tmp_path, frame)["prediction"], ours, rtol=0, atol=1e-9)
    np.testing.assert_allclose(xgboost_scores(tmp_path, frame), ours, rtol=0, atol=1e-5)


@pytest.mark.parametrize(("target", "options"), ONNX_ALONE, ids=str)
def test_onnx_holds_found_ratios_blends_and_calibration(tmp_path, target, options):
    model, frame = trained(target, **options), new_rows()
    assert "There is no XGBoost JSON" in model.export(tmp_path).summary["notices"][0]
    assert not (tmp_path / "xgboost.json").exists()
    np.testing.assert_allclose(onnx_outputs(tmp_path, frame)["prediction"], our_scores(model, frame), rtol=0, atol=1e-9)
    if not options:
        assert model.score(frame, explain=True).contributions.columns.str.contains(" [-/+*] ").any()


def test_the_default_panel_model_takes_what_ratios_writes(ledgerwood):
    frame = accounts()
    model = ledgerwood("distress", frame, "--target", "failed", "--drop", "misstated", "--test-size", 0.3).model
    exported = ledgerwood("export", model)
    assert "ratios FILE --model" in exported.stderr
    inputs = ledgerwood("ratios", frame, "--model", model).csv("ratios.csv")
    expected = ledgerwood("score", model, frame).csv().prediction
    np.testing.assert_allclose(onnx_outputs(exported.out, inputs)["prediction"][:, 0], expected, rtol=0, atol=1e-9)
    pd.testing.assert_frame_equal(lw.load(model).inputs(frame), inputs, check_dtype=False)
    assert "'where'" in ledgerwood("ratios", frame, "--model", model, "--where", "at > 0", status=2).stderr


@pytest.mark.parametrize("options", [{"effort": "quick"}, {"window": 3, **BOOST}, {"levels": True, **BOOST}], ids=str)
def test_a_forecast_exports_every_horizon_with_its_interval(tmp_path, options):
    frame = accounts().sample(frac=0.9, random_state=0)  # with holes in the firms' histories
    model = lw.forecast(frame, target="roe", drop=LABELS, horizon=[1, 2], test_size=0.2, **options).model
    assert "not meaningful" in " ".join(model.export(tmp_path).summary["notices"])
    ours = model.score(frame).predictions.dropna(subset="prediction")
    theirs = onnx_outputs(tmp_path, model.inputs(frame).loc[ours.index])
    assert list(theirs) == ["prediction", "lower", "upper", "prediction_h2", "lower_h2", "upper_h2"]
    np.testing.assert_allclose(np.hstack(list(theirs.values())), ours[list(theirs)], rtol=0, atol=1e-9)


def test_a_text_model_is_refused_by_name(tmp_path):
    write_bert(tmp_path / "bert")
    frame = cross_section(200).assign(about=[" ".join(WORDS[i % 7 : i % 7 + 3]) for i in range(200)])
    model = lw.train(frame, target="y", text="about", text_model=tmp_path / "bert", **BOOST).model
    with pytest.raises(ValueError, match="text input 'about'"):
        model.export(tmp_path / "out")


def test_valuations_and_bank_types_are_refused_by_name(tmp_path):
    model = lw.value(accounts(), market_cap="Market value", drop=LABELS, test_size=0.2, **BOOST).model
    with pytest.raises(ValueError, match="multiples and peers of a valuation"):
        model.export(tmp_path)
    with pytest.raises(ValueError, match="places banks in types"):
        lw.efficiency(banks(40, 4), **BANKS).model.export(tmp_path)


def test_an_estimator_exports_and_xgboost_matches_categories_by_name(tmp_path):
    frame = awkward_rows(0)
    X = frame[["x1", "x3", "sector"]]
    fitted = lw.BoostingClassifier(20).fit(X, frame.y)
    fitted.export(tmp_path)
    some = X[X.sector.isin(["Tech", "Steel"])].astype({"sector": pd.CategoricalDtype(["Tech", "Steel"])})
    booster = xgboost.Booster(model_file=tmp_path / "xgboost.json")
    np.testing.assert_allclose(booster.inplace_predict(some), fitted.predict_proba(some)[:, 1], atol=1e-5)
    theirs = booster.predict(xgboost.DMatrix(some, enable_categorical=True), pred_contribs=True)
    np.testing.assert_allclose(theirs[:, :-1], fitted.shap_values(some), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "format", "named"),
    [
        ({"learner": "svm"}, "auto", "support vector machine"),
        ({"learner": "boost", "set": FEW, "impute": "knn"}, "auto", "--impute knn"),
        ({"learner": "boost", "set": FEW, "pca": 2}, "onnx", "--pca"),
        ({"effort": "quick"}, "xgboost", "found ratios"),
    ],
)
def test_what_cannot_be_exported_is_refused_by_name(ledgerwood, tmp_path, options, format, named):
    trained("y", **options).save(tmp_path)
    refused = ledgerwood("export", tmp_path / "model.lw", "--format", format, status=2)
    assert named in refused.stderr
    assert not refused.out.exists()
