import csv

from focus.report.blocks import SHARE, Plot, Section, Table
from focus.report.export import export_sections
from focus.report.latex import escape, latex_table
from focus.report.style import new_plot

TABLE = Table(
    "scores", "Scores & more", {"Name": "", "F1": SHARE}, [["=1+1", 0.12345], ["b", None]]
)


def test_figures_and_tables_become_files(tmp_path):
    plot = Plot("curve", "A curve.", new_plot("x", "y")[0])
    export_sections([Section("All", [TABLE, plot, "text"])], tmp_path, signature="v:1")
    assert (tmp_path / "curve.pdf").read_bytes().startswith(b"%PDF")
    assert "v:1" in (tmp_path / "curve.svg").read_text(encoding="utf-8")
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as stream:
        assert list(csv.reader(stream)) == [["Name", "F1"], ["'=1+1", "0.12345"], ["b", ""]]
    latex = (tmp_path / "scores.tex").read_text(encoding="utf-8")
    assert r"=1+1 & 12.3\% \\" in latex and r"\caption{Scores \& more}" in latex


def test_latex_prints_text_as_typed():
    assert escape("$5 <b> & %_{} a--b") == r"\$5 \textless{}b\textgreater{} \& \%\_\{\} a-{}-b"
    assert escape("[1] \\input\n\nx") == r"{[}1{]} \textbackslash{}input x"


def test_a_long_table_may_break_across_pages():
    assert "longtable" not in latex_table(TABLE)
    assert r"\begin{longtable}{l}" in latex_table(Table("t", "", {"Name": ""}, [["a"]] * 100))


def test_latex_names_an_engine_that_can_set_the_text():
    def first_line(text):
        return latex_table(Table("t", "Caption", {"Name": ""}, [[text]])).splitlines()[0]

    assert "fontenc" in first_line("Köln – „Łódź“ ≤ 5")
    assert "LuaLaTeX" in first_line("Київ") and "fontenc" not in first_line("Київ")
