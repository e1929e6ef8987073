import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xltest.jobs import output
from xltest.jobs.output import read_figures
from xltest.settings.secrets import Secrets
from xltest.values.text import contains


@pytest.fixture
def judged(project, run):
    """The result of a row whose job prints these bytes."""

    def judge(data, expected, encoding="utf-8"):
        project.file("log", data)
        project.file("load.py", "import sys; sys.stdout.buffer.write(open('log', 'rb').read())")
        figures = r"{rejected = 'Rejected: (\d+)'" + (r", name = '(Pe\S+)'}" if "name" in expected else "}")
        project.settings(f"[jobs.load]\ncommand = ['load.py']\nencoding = '{encoding}'\nfigures = {figures}")
        return run("load", expected)

    return judge


@pytest.fixture
def printed(tmp_path):
    def make(data, encoding="utf-8", secrets=()):
        (tmp_path / "log").write_bytes(data.encode() if isinstance(data, str) else data)
        return output.Output(tmp_path / "log", encoding, Secrets(secrets), lambda: None)

    return make


def test_a_job_reports_its_figures_and_the_texts_found(project, run):
    project.file("load.py", r"print('Peña: 10 errors\nRejected: 2')")
    project.settings(
        "[jobs.load]\ncommand = ['load.py']\nfigures = {'Bad Rows' = 'Rejected: (\\d+)', lost = 'Lost (.)'}"
    )
    lines = ["Output contains Peña\nOutput contains 10 errors\nbad_rows = 2", "Output contains 0 errors", "lost = 1"]
    assert [run("load", line).verdict for line in lines] == ["Pass", "Fail", "Error"]


def test_a_text_is_found_across_lines(printed):
    assert printed("10 errors\nRejected: 2").find(["errors\nRejected"]) == {"errors\nRejected"}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Rejected: 1\nRejected: 5\n", "5"),
        ("Rejected: 1\rRejected: 5\r\n", "5"),
        ("Rejected: 1,234 rows", "1234"),
        ("Rejected: 0.5", "0.5"),
        ("Rejected: 3, loaded: 4.", "3"),
        ("Rejected: \x1b[1;31m12\x1b[0m", "12"),
    ],
)
def test_a_figure_is_the_last_match_and_a_whole_number(judged, text, value):
    assert judged(text.encode(), f"rejected = {value}").verdict == "Pass"


@pytest.mark.parametrize(
    ("written", "setting"),
    [
        ("utf-8", "utf-8"),
        ("utf-8-sig", "utf-8"),
        ("utf-16", "utf-8"),
        ("utf-16-le", "utf-16"),
        ("cp1252", "cp1252"),
        ("cp850", "cp850"),
    ],
)
def test_encodings(judged, written, setting):
    done = judged("Peña\r\nRejected: 3\r\n".encode(written), "Output contains Peña\nrejected = 3", setting)
    assert (done.verdict, done.output) == ("Pass", "Peña\nRejected: 3")


def test_unreadable_bytes_matter_only_where_they_could_change_the_answer(judged):
    log = b"Pe\xf1a \x81\xff\nRejected: 3"
    assert judged(log, 'Output contains "Rejected"\nOutput does not contain "Lost"\nrejected = 3').verdict == "Pass"
    for line, why in ("Output contains Peña", "cannot be searched for 'Peña'"), ("name = Pena", "figure 'name'"):
        done = judged(log, line)
        assert (done.verdict, why in done.actual, "encoding =" in done.actual) == ("Error", True, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "cp1252"])
def test_a_secret_is_scrubbed_whatever_the_encoding(printed, encoding):
    assert printed("key sécret-9 end".encode(encoding), secrets=["sécret-9"]).tail() == "key *** end"


@pytest.mark.parametrize("repeats", [50, 400, 9000])
@pytest.mark.parametrize("secret", ["QZX-123-WVK", "QZX\nWVK", "QZX" * 900])
def test_the_tail_keeps_no_part_of_a_secret(printed, repeats, secret):
    for shift in range(12):
        tail = printed(f"{secret} " * min(repeats, 200_000 // len(secret)) + "." * shift, secrets=[secret]).tail()
        assert set(tail) <= set("…*. ")
        assert 0 < len(tail) <= output.TAIL + 1


def test_where_the_pieces_are_cut_changes_no_answer(printed, monkeypatch):
    monkeypatch.setattr(output, "PIECE", 64)
    monkeypatch.setattr(output, "OVERLAP", 32)
    words = st.sampled_from(["10 errors", "0 errors", "n=15", "n=1", "n=1.5", "x" * 30, "a\nb"])

    @given(st.lists(words, max_size=40), st.sampled_from([" ", "\n"]))
    def check(parts, separator):
        text, wanted = separator.join(parts), ["0 errors", "n=1", "a\nb"]
        log = printed(text)
        assert log.find(wanted) == {each for each in wanted if contains(text, each)}
        assert (
            list(read_figures(log, {"n": r"n=(\d+)"})[0].values()) == [each[2:] for each in parts if "=" in each][-1:]
        )

    check()


@pytest.mark.parametrize("end", [r"\n", " "])
def test_memory_does_not_grow_with_the_output(project, run, end):
    code = (
        f"print('start, Rejected: 4')\nfor _ in range(60): print(('x' * 99 + '{end}') * 10_000, end='')\nprint('end')"
    )
    project.file("load.py", code)
    project.settings("[jobs.load]\ncommand = ['load.py']\nfigures = {rejected = 'Rejected: (\\d+)'}")
    run("load")  # So that no import is counted.
    tracemalloc.start()
    done = run("load", 'Output contains "start"\nOutput contains "end"\nOutput does not contain "middle"\nrejected = 4')
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (done.verdict, done.output[-3:]) == ("Pass", "end"), done.actual
    assert peak < 15_000_000
