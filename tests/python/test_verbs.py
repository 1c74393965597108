"""The verbs through Python, against the command line."""

import datetime
import html
import inspect
import logging
import os
import pickle
import signal
import threading
import time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from cases import BOOST, CASES, accounts, flags
from firms import cross_section, panel

import ledgerwood as lw


def test_every_verb_has_a_function():
    assert {verb for verb in lw._core.verbs() if verb not in lw.__all__} == set()
    assert "test_from : text" in inspect.getdoc(lw.distress)


@pytest.mark.parametrize("verb", CASES)
def test_saved_files_are_the_command_lines_byte_for_byte(ledgerwood, tmp_path, verb):
    data, options = CASES[verb]
    data().to_csv(file := tmp_path / "data.csv", index=False)
    theirs = ledgerwood(verb, file, *flags(options))
    result = getattr(lw, verb)(file, **options)
    result.save(tmp_path / "ours")
    ours = {path.name: path.read_bytes() for path in (tmp_path / "ours").iterdir()}
    assert ours == {path.name: path.read_bytes() for path in theirs.out.iterdir()}
    assert repr(result) in theirs.stdout
    if "summary.json" in ours:
        assert result.summary == theirs.summary
    for name in result.tables:
        frame = getattr(result, name)
        written = theirs.csv(f"{name}.csv")
        assert list(frame.columns) == list(written.columns)
        numbers = frame.select_dtypes("number").columns
        np.testing.assert_array_equal(frame[numbers].astype(float), written[numbers].astype(float))


@pytest.mark.parametrize("verb", [verb for verb in CASES if verb != "train"])
def test_tables_of_each_library_give_the_files_results(tmp_path, verb):
    data, options = CASES[verb]
    frame = data()
    frame.to_csv(file := tmp_path / "data.csv", index=False)
    expected = getattr(lw, verb)(file, **options).predictions
    for table in (frame, pl.from_pandas(frame), pa.Table.from_pandas(frame)):
        pd.testing.assert_frame_equal(getattr(lw, verb)(table, **options).predictions, expected, check_exact=True)


def test_a_frames_own_types_are_understood():
    frame = pd.DataFrame(
        {
            "nullable": pd.array([1, None, 3], "Int64"),
            "mixed": [1.5, "(2.5)", None],
            "sector": pd.Categorical(["Bank", None, "Tech"]),
            "band": pd.cut([1, 5, 9], [0, 4, 10]),
            "quarter": pd.period_range("2019Q1", periods=3, freq="Q"),
            7: np.float16([0.5, 1, 2]),
        },
        index=pd.Index(["007", "008", "009"], name="firm"),
    )
    read = lw.read(frame)
    assert list(read.firm) == ["007", "008", "009"]
    np.testing.assert_array_equal(read[["nullable", "mixed", "7"]], [[1, 1.5, 0.5], [np.nan, -2.5, 1], [3, np.nan, 2]])
    assert list(read.sector.isna()) == [False, True, False]
    assert list(read.band) == ["(0, 4]", "(4, 10]", "(4, 10]"]
    assert list(read.quarter.astype(str)) == ["2019-03-31", "2019-06-30", "2019-09-30"]


def test_several_tables_are_joined_and_left_unchanged():
    frame = panel(20, 3)
    left, right = frame[["firm", "year", "x1"]], frame[["firm", "year", "x2"]][::-1]
    before = right.copy()
    joined = lw.read(left, pl.from_pandas(right))
    np.testing.assert_array_equal(joined[["x1", "x2"]], frame[["x1", "x2"]])
    pd.testing.assert_frame_equal(right, before)
    joined.loc[0, "x1"] = 5  # a result is the caller's to change


def test_keywords_take_pythons_values(tmp_path):
    frame = panel().rename(columns={"x3": "a, b"})
    (config := tmp_path / "run.toml").write_text('target = "y"\nlearner = "forest"\nseed = 3\n')
    options = lw.distress(
        frame, config=config, drop=["a, b", "x4"], test_from=datetime.date(2016, 1, 1), fold=None, **BOOST
    ).summary["options"]
    assert (options["drop"], options["learner"], options["seed"]) == (["a, b", "x4"], "boost", 3)
    assert options["test_from"] == "2016-01-01"
    assert lw.train(frame, target="y", learner="boost", seed=np.int64(1), search={"max_depth": [1, 2]}).model


@pytest.mark.parametrize(
    "options", [{"target": "yy"}, {"target": "y", "test_size": 2}, {"target": "y", "learner": "x"}]
)
def test_bad_input_raises_the_command_lines_message(ledgerwood, tmp_path, options):
    cross_section().to_csv(file := tmp_path / "data.csv", index=False)
    with pytest.raises(ValueError, match=r"\.$|\?$") as raised:
        lw.distress(file, **options)
    assert ledgerwood("distress", file, *flags(options), status=2).stderr.endswith(f"Error: {raised.value}\n")


def test_other_slips_are_named(tmp_path):
    with pytest.raises(ValueError, match=r"no option 'targt'.*'target'"):
        lw.distress(cross_section(), targt="y")
    with pytest.raises(ValueError, match="no rows"):
        lw.read(cross_section().iloc[:0])
    with pytest.raises(TypeError, match="not ndarray"):
        lw.read(np.zeros((3, 3)))
    with pytest.raises(ValueError, match="absent"):
        lw.load(tmp_path / "absent.lw")


def test_a_model_pickles_saves_and_scores_as_the_command_line_does(ledgerwood, tmp_path):
    frame = accounts().sample(frac=1, random_state=0)
    model = lw.train(frame, target="failed", drop="misstated", **BOOST).model
    model.save(tmp_path)
    expected = ledgerwood("score", tmp_path / "model.lw", frame, "--explain")
    for copy in (model, pickle.loads(pickle.dumps(model)), lw.load(tmp_path)):
        predictions = copy.predict(frame)
        assert predictions.index.equals(frame.index)
        np.testing.assert_array_equal(predictions, expected.csv().prediction)
    contributions = lw.score(tmp_path / "model.lw", frame, explain=True).contributions
    np.testing.assert_array_equal(contributions, expected.csv("contributions.csv"))


def test_a_streamed_score_still_has_its_tables(tmp_path):
    cross_section().to_csv(file := tmp_path / "data.csv", index=False)
    model = lw.train(file, target="y", **BOOST).model
    streamed = model.score(file, piece_size=0.002, out=tmp_path / "out")
    assert len(streamed.summary["pieces"]) > 5
    pd.testing.assert_frame_equal(streamed.predictions, model.score(file).predictions)


def test_a_result_pickles(tmp_path):
    result = lw.distress(cross_section(), target="y", **BOOST)
    copy = pickle.loads(pickle.dumps(result))
    pd.testing.assert_frame_equal(copy.predictions, result.predictions)
    assert (copy.summary, copy.report, repr(copy)) == (result.summary, result.report, repr(result))
    copy.save(tmp_path)
    assert lw.load(tmp_path).predict(cross_section()).equals(result.model.predict(cross_section()))


def test_a_notebook_shows_the_report_in_a_frame_of_its_own():
    result = lw.distress(cross_section().rename(columns={"x1": '"><script>x'}), target="y", **BOOST)
    opening, contents, closing = result._repr_html_().partition("srcdoc=")[2].split('"')
    assert (opening, html.unescape(contents), closing) == ("", result.report, "></iframe>")


def test_notices_are_logged_unless_quiet(caplog):
    with caplog.at_level(logging.WARNING, "ledgerwood"):
        lw.inspect(panel(), quiet=True)
        assert not caplog.messages
        assert sorted(lw.inspect(panel()).summary["notices"]) == sorted(caplog.messages) != []


def endless_verb(frame):
    lw.distress(frame, target="y", learner="boost", set={"n_estimators": 100_000, "learning_rate": 1e-4})


def endless_estimator(frame):
    lw.ForestClassifier(100_000).fit(frame.drop(columns="y"), frame.y)


@pytest.mark.parametrize("fit", [endless_verb, endless_estimator])
def test_a_fit_releases_the_gil_and_stops_on_ctrl_c(fit):
    frame = cross_section(50_000, 20)
    lw.ForestClassifier(1).fit(frame.drop(columns="y"), frame.y)  # so that the signal finds no import under way
    # The timer is a Python thread, so it could not fire if the fit held the GIL.
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        fit(frame)
    assert time.monotonic() - start < 30  # the fit itself would take many minutes
