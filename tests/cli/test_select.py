import json

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import logitfdr as lf
from logitfdr.cli.main import main

ODD_NAMES = ["=1+1", "<script>alert(1)</script>", "$a$ *b* {doc}`api` |", "Größe"]


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(500, 60)), columns=[*ODD_NAMES, *(f"x{j}" for j in range(56))])
    return X.round(3).assign(ill=np.where(random.logistic(size=500) < X[ODD_NAMES].sum(axis=1), "yes", "No"))


@pytest.fixture
def run(tmp_path, capsys):
    def command(frame, *options):
        frame.to_csv(tmp_path / "t.csv", index=False)
        status = main(["select", str(tmp_path / "t.csv"), "--target", "ill", *map(str, options)])
        return status, *capsys.readouterr()

    return command


def test_the_command_gives_the_librarys_selection(frame, run):
    status, out, err = run(frame, "--json")
    record = json.loads(out, parse_constant=pytest.fail)
    expected = lf.select(frame.drop(columns="ill"), frame.ill == "yes", rng=0).to_frame()
    assert record["selected"] == list(expected.index[expected.selected])
    assert set(ODD_NAMES) <= set(record["selected"])
    assert (status, record["rows"], record["features"], record["positive"]) == (0, 500, 60, "yes")
    assert "Seed: 0" in err


def test_the_table_and_a_csv_that_a_spreadsheet_will_not_run(frame, run, tmp_path):
    _, out, _ = run(frame.assign(copy=frame["Größe"]), "--out", tmp_path / "out.csv", "--adjust", "x0")
    assert "conditional on the other columns" in out
    assert all(f"\n{name} " in out for name in [*ODD_NAMES, "copy"])
    written = pd.read_csv(tmp_path / "out.csv").set_index("name")
    assert written.low["'=1+1"] > 1.5
    assert written.group["copy"] == written.group["Größe"]
    assert "x0" not in written.index


@pytest.mark.parametrize(("columns", "cases"), [(60, 2), (1, 2), (1, 30)])
def test_tiny_tables_get_an_answer_and_an_empty_one_says_why(frame, run, columns, cases):
    status, out, _ = run(frame.iloc[:66, :columns].assign(ill=np.arange(66) < cases), "--fdr", 0.05)
    assert status == 0
    assert "Nothing is selected at level 0.05" in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--fdr", 10], "--fdr must be"),
        (["--method", "best"], "method must be one of auto"),
        (["--adjust", "agee"], "adjust: no single column is named 'agee'"),
        (["--adjust", "ill"], "cannot be adjusted for"),
        (["--out", "t.csv"], "would overwrite the data"),
        (["--out", "t.txt"], "ends in .csv or .json"),
    ],
)
def test_bad_input_gets_one_message(frame, run, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = run(frame, *options)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert pd.read_csv("t.csv").shape == frame.shape


def test_the_report_is_self_contained_and_keeps_names_as_text(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("my data.csv", index=False, sep=";", decimal=",")
    assert (
        main(["run", "your-data", "-p", "path", "my data.csv", "-p", "target", "ill", "--out", "r.html"]) == 0
    )
    page = BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser")
    assert set(ODD_NAMES) <= {cell.text for cell in page.select("td") if not cell.find()}
    assert "alert(1)" not in [script.text for script in page.select("script")]
    assert [element["src"][:10] for element in page.select("[src]")] == ["data:image"] * 2
    assert lf.read_table("my data.csv", "ill").checksum in page.text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["my data.csv", "r.html"]


def test_a_repeated_option_adds_to_its_list(frame, run):
    _, out, err = run(
        frame, "--json", "--adjust", "x0", "--adjust", "x1,x2", "--exclude", "x3", "--exclude", "x4"
    )
    assert json.loads(out)["features"] == 55
    assert "Adjusted for x0, x1, x2." in err


def test_a_group_counts_as_one_discovery(frame, run):
    _, out, _ = run(frame[[*ODD_NAMES, "ill"]].assign(twin=frame["Größe"] + frame.x0 / 9), "--groups")
    assert out.startswith("4 of 4 groups of variables selected")
    assert "A group is one discovery" in out
