"""One release from end to end, through the commands alone."""

import openpyxl
from aiosmtpd.controller import Controller
from lxml import etree

from tests import servers
from tests.reports.test_mail import Inbox
from tests.support import through_libreoffice


def test_a_release_is_signed_off_and_then_a_break_shows_everywhere(project, new_database):
    table = (
        "create table orders (id integer primary key, amount decimal(9,2))",
        "insert into orders values (1, 7.5), (2, 20)",
    )
    source, target = new_database("sqlite", *table), new_database("postgres", *table)
    inbox, port = Inbox(), servers.unused_port()
    mail = f'[email]\nhost = "127.0.0.1"\nport = {port}\nfrom = "qa@example.com"\nto = ["team@example.com"]\n[log]\n'
    project.settings(mail, source=source, target=target)
    project.cases(
        ("Source: orders\nTarget: orders", "Match"),
        ("select id from orders", "As in the design"),
        ("Open the sales report", "It shows both orders"),
    )

    assert project.command("run", "cases.xlsx", "-o", "monday.xlsx").returncode == 3
    assert project.command("status", "monday.xlsx").returncode == 3

    book = openpyxl.load_workbook(project.folder / "monday.xlsx")
    assert [cell.value for cell in book["Cases"]["G"][1:]] == ["Pass", "Review", "Manual"]
    book["Cases"]["G3"] = book["Cases"]["G4"] = "Pass"
    book.save(project.folder / "monday.xlsx")
    signed = through_libreoffice(project.folder / "monday.xlsx", project.folder / "signed")
    gate = project.command("status", signed, "--config", "xltest.toml")
    assert (gate.returncode, gate.stdout.splitlines()[-1]) == (0, "Ready to release.")

    servers.execute(target, "update orders set amount = 20.01 where id = 2")
    rerun = ["run", "cases.xlsx", "--baseline", signed, "-o", "tuesday.xlsx", "--email"]
    server = Controller(inbox, hostname="127.0.0.1", port=port, ready_timeout=60, server_hostname="test")
    server.start()
    try:
        done = project.command(*rerun, "--junit", "junit.xml", "--html", "page.html")
    finally:
        server.stop()
    assert (done.returncode, "1 passed as approved" in done.stdout) == (1, True)
    assert project.command("status", "tuesday.xlsx").returncode == 1

    diff = project.command("diff", signed, "tuesday.xlsx")
    assert (diff.returncode, diff.stdout.splitlines()[2].split()[:2]) == (1, ["Broke", "T1"])
    assert etree.parse(project.folder / "junit.xml").xpath("//testcase[failure]/@name") == ["T1 Case 1"]
    assert "20.01" in (project.folder / "page.html").read_text("utf-8")
    (message,) = inbox.messages
    assert "failed" in message["Subject"]
    attached = {part.get_filename(): part.get_content() for part in message.iter_attachments()}
    assert attached["tuesday.xlsx"] == (project.folder / "tuesday.xlsx").read_bytes()
    history = [line.split() for line in project.command("history").stdout.splitlines()]
    assert ["T1", "Case", "1", "PF"] in [line[:4] for line in history]

    # With the data mended and the mail server down, the copy is still written but the run cannot be called done.
    servers.execute(target, "update orders set amount = 20 where id = 2")
    done = project.command(*rerun)
    assert (done.returncode, "2 Pass" in done.stdout) == (2, True)
    assert openpyxl.load_workbook(project.folder / "tuesday.xlsx")["Cases"]["G2"].value == "Pass"
