"""The case class follows from the labels' meaning, and never from their order or frequency."""

import numpy as np
import pytest

from logitfdr.preparing.classes import case_among, case_by_meaning

CASE_FIRST = """
    cases/controls; Yes/no; TRUE/false; M/B; 10/2; +1/-1; 1./0.; +/-; ER+/ER-; +ve/-ve; HIV (+)/HIV (−);
    1 - Yes/0 - No; 1 = Yes/2 = No; 2 - Late/1 - Prompt; disease/no disease; Responders/Non-responders;
    smoker/nonsmoker; recovered/not recovered; exposed/unexposed; affected/Unaffected; unhealthy/healthy;
    abnormal/normal; symptomatic/asymptomatic; AD/healthy controls; died/survived; tumour/tumour-free;
    present/absent; detected/not_detected; Alzheimer/negative control; diabetic/non-diabetic; ever/never;
    recurrence-events/no-recurrence-events; severe/non-severe; Tumor/Normal; class 10/class 9;
    responded/didn't respond; N+/N0; b'Y'/b'N'; satisfied/dissatisfied; regular/irregular
"""
PAIRS = [pair.strip().split("/") for pair in CASE_FIRST.split(";")]
PAIRS += [[True, False], [np.True_, np.False_], [1, -1], [np.float32(2), 0.5], [b"case", b"control"]]


@pytest.mark.parametrize("pair", PAIRS, ids=str)
def test_the_case_is_found_in_either_order(pair):
    assert case_by_meaning(pair) == 0
    assert case_by_meaning(pair[::-1]) == 1


@pytest.mark.parametrize("outcome", ["survived", "Survival", "has_survived"])
def test_a_label_that_repeats_the_outcomes_name_is_the_case(outcome):
    assert case_among(["died", "survived"], outcome) == 1
    assert case_among(["yes", "no"], outcome) == 0


def test_a_label_within_the_outcomes_name_is_the_case_if_no_word_tells():
    assert case_by_meaning(["paid", "default"], "loan_default") == 1
    assert case_by_meaning(["no", "yes"], "no_show") == 1


def test_labels_that_do_not_tell_are_taken_in_alphabetical_order():
    assert case_by_meaning(["Versicolor", "setosa"]) is None
    assert case_among(["Versicolor", "setosa"]) == 0
    assert case_among(["setosa", "Versicolor"]) == 1
