"""The XML under XDMF: its references, its entities and its limits."""

import pytest
from model import QUAD4
from samples import data_item, xdmf_document

TOPOLOGY = f'<Topology Type="Quadrilateral">{data_item(QUAD4.cells())}</Topology>'
GEOMETRY = f'<Geometry Name="Fine Points" Type="XY">{data_item(QUAD4.points)}</Geometry>'
DECOY = f'<Geometry Name="other" Type="XY">{data_item(2 * QUAD4.points)}</Geometry>'


def including(pointer):
    return xdmf_document(f'{DECOY}{GEOMETRY}<Grid>{TOPOLOGY}<xi:include xpointer="{pointer}"/></Grid>')


@pytest.mark.parametrize(
    "text",
    [
        including("xpointer(/Xdmf/Domain/Geometry[2])"),
        including("xpointer(/XDMF/domain/GEOMETRY[@NAME='fine points'])"),
        including("xpointer(//Domain[1]/*[self::Topology or self::Geometry][last()])"),
        including("xpointer(/Xdmf//*[@Name='Fine Points'])"),
        including("element(/1/1/2)"),
        including("/1/1/2").replace("xmlns:xi", "xmlns:other"),
        xdmf_document("<Grid>&both;</Grid>", f"<!DOCTYPE Xdmf [<!ENTITY both '{TOPOLOGY}{GEOMETRY}'>]>"),
        xdmf_document(f"<Grid>{TOPOLOGY}{GEOMETRY}</Grid>".replace("\n", "<!-- row --><![CDATA[ ]]>")),
    ],
    ids=["position", "case", "self", "descendants", "children", "no_namespace", "entity", "comments"],
)
def test_ways_to_reach_the_geometry(sumac, path, text):
    path.write_text(text)
    assert sumac.json("info", path)["volume"] == pytest.approx(QUAD4.volume)


def test_inline_values_may_exceed_libxml2s_usual_ten_megabytes(sumac, path):
    path.write_text(xdmf_document(f"<Grid>{TOPOLOGY}{GEOMETRY.replace('.0 ', '.0' + ' ' * 11**7, 1)}</Grid>"))
    assert sumac.json("info", path)["volume"] == pytest.approx(QUAD4.volume)


@pytest.mark.parametrize(
    "prolog", ['<!DOCTYPE Xdmf SYSTEM "a.dtd">', '<!DOCTYPE Xdmf [<!ENTITY % a SYSTEM "a.dtd"> %a;]>']
)
def test_a_dtd_in_another_file_is_not_loaded(sumac, path, prolog):
    path.with_name("a.dtd").write_text(f"<!ENTITY geometry '{GEOMETRY}'>")
    path.write_text(xdmf_document(f"<Grid>{TOPOLOGY}&geometry;</Grid>", prolog))
    assert "holds no mesh" in sumac.refusal("info", path, cwd=path.parent)


DEFAULT = f'<!DOCTYPE Xdmf [<!ATTLIST Grid Name CDATA "{"x" * 10000}">]>'
FAULTS = {
    "line 4 of the XML: Opening and ending tag mismatch": xdmf_document("<Grid></Set>"),
    "line 4 of the XML: Entity 'x' not defined": xdmf_document("&x;"),
    "line 1 of the XML": '<?xml version="1.0" encoding="Shift_JIS"?><Xdmf a="\xff\xff"/>',
    "is not valid": including("xpointer(/Xdmf/Domain["),
    'XPath "unknown(1)"': including("unknown(1)"),
    'XPath "1 + 1"': including("1 + 1"),
    "loop": xdmf_document("&a;", '<!DOCTYPE Xdmf [<!ENTITY a "&b;"><!ENTITY b "&a;">]>'),
    "limit of 1 MB": xdmf_document("<Grid/>" * 200, DEFAULT),
    "more attributes": xdmf_document("<Grid " + " ".join(f'a{k}=""' for k in range(20000)) + "/>"),
    "30000000 steps": including("//*//*").replace("<Grid>", "<a/>" * 100000 + "<Grid>"),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_gets_one_message(sumac, path, words):
    path.write_bytes(FAULTS[words].encode("latin-1"))
    message = sumac.refusal("info", path)
    assert words in message
    assert message.count("\n") == 1
