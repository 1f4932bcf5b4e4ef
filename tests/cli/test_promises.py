"""The program and the promises of SUMAC_PROPERTIES."""

import pytest

HEAD = """#include <sumac/pointwise.h>
SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_PARAMETER(f, scalar, 0)
"""


def test_a_source_term_makes_a_linear_physics_false(sumac, tmp_path):
    path = tmp_path / "source.c"
    body = "out->grad_v = in->grad_u; out->v = -in->f;"
    path.write_text(f"{HEAD}SUMAC_PROPERTIES(linear)\nSUMAC_POINTWISE(in, out) {{ {body} }}\n")
    message = sumac.refusal("solve", "box:3,3", "--fix=all", "--physics", path, "--parameter=f=1e-30*x")
    assert "source.c is not linear" in message
    assert "Remove 'linear'" in message


def test_a_physics_with_a_handedness_is_isotropic(sumac, tmp_path):
    """A mirror would change its sign, so this shows that the kernels only rotate."""
    body = "const sumac_vec a = in->grad_u[0], b = in->grad_u[1];"
    body += "out->v[0] = a.at[0] * b.at[1] - a.at[1] * b.at[0];"
    path = tmp_path / "area.c"
    path.write_text(
        "#include <sumac/pointwise.h>\nSUMAC_TRIAL(u, 2, gradient) SUMAC_TEST(v, 2, value)\n"
        f"SUMAC_PROPERTIES(isotropic)\nSUMAC_POINTWISE(in, out) {{ {body} }}\n"
    )
    result = sumac.json(
        "apply", "box:3,3", "--perturb=0.3", "--geometry=stored", "--field=x,y", "--physics", path
    )
    assert result["energy"] == pytest.approx(0.5)
