"""Any name is drawn in a font that has its letters, or else left to the table."""

import warnings

import pandas as pd
from matplotlib import font_manager, pyplot

from logitfdr.publishing.forest import forest


def test_a_name_that_the_usual_font_lacks(monkeypatch):
    own = [font for font in font_manager.fontManager.ttflist if font.name.startswith(("DejaVu", "STIXGen"))]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    names = ["age", "\N{MATHEMATICAL SCRIPT CAPITAL A} score", "年龄"]  # STIX has the second
    terms = pd.DataFrame({"name": names, "per": "SD", "odds_ratio": 2, "low": 1, "high": 4, "finding": ""})
    figure = forest(terms)
    with warnings.catch_warnings(action="error", category=UserWarning):  # of a letter that is missing
        figure.canvas.draw()
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    pyplot.close(figure)
    assert labels == ["0. age", f"1. {names[1]}", "no. 2 in the table"]
