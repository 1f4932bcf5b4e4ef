"""Comparisons in the program's expressions."""

import pytest


def test_an_assignment_after_a_tag_is_not_taken_for_a_part_of_its_name(sumac):
    assert "write '=='" in sumac.refusal("solve", "box:2,2", "--dirichlet-on", "1=x=0")


def mass_of(condition):
    return "apply", "box:4,4", "--operator=mass", "--backend=cpu", "--field=1", f"--coefficient={condition}"


@pytest.mark.parametrize(
    "condition", ["0.25<x<0.5", "1>=(x+y)/2>0.5", "max(x==y!=1,0)", "y>0 && 0<sin(x)<=1"]
)
def test_a_chain_of_comparisons_is_refused(sumac, condition):
    assert "a<x && x<b" in sumac.refusal(*mass_of(condition))


@pytest.mark.parametrize(
    "condition", ["0.25<x&&x<=0.5", "(x<0.5)>(x<0.25)", "x<0.5?x>0.25:y>1", "min(x<0.5,x>0.25)"]
)
def test_comparisons_that_stand_apart_select_their_strip(sumac, condition):
    assert sumac.json(*mass_of(condition))["energy"] == pytest.approx(0.25)
