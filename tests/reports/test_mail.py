"""Against aiosmtpd on loopback."""

import email
import email.policy
import json
import re
import ssl
import subprocess
from contextlib import ExitStack

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

import xltest
from tests import servers
from tests.reports.running import ALL_AWKWARD, PASSES, run
from tests.support import needed
from xltest.reports import mail

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")

ADDRESSES = 'from = "QA Team <qa@example.com>"\nto = ["team@example.com", "lead@example.com"]\n'
LOGIN = 'user = "qa"\npassword = "pw-5521"\n'


class Inbox:
    def __init__(self):
        self.messages, self.recipients, self.logins, self.encrypted = [], [], [], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.recipients += envelope.rcpt_tos
        self.encrypted.append(server.transport.get_extra_info("ssl_object") is not None)
        return "250 OK"

    def log_in(self, server, session, envelope, mechanism, data):
        self.logins.append(data.password.decode())
        return AuthResult(success=data.password.decode() in ("pw-5521", "pä-5521"), handled=False)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """One that the server signed itself, for 127.0.0.1 alone."""
    folder = tmp_path_factory.mktemp("tls")
    with needed():
        command = [servers.program("openssl", "openssl"), "req", "-x509", "-nodes", "-subj", "/CN=test", "-days", "2"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-keyout", "key.pem", "-out", "cert.pem"], cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem"


@pytest.fixture
def serve(project, certificate, monkeypatch):
    """Start a server, and give its inbox."""

    def start(more=ADDRESSES, *, tls=None, trusted=True, remote=False, host="127.0.0.1"):
        inbox, port = Inbox(), servers.unused_port()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, certificate.with_name("key.pem"))
        how = {None: {}, "starttls": {"tls_context": context}, "implicit": {"ssl_context": context}}[tls]
        how |= {"authenticator": inbox.log_in, "auth_require_tls": False, "server_hostname": "test"}
        controller = Controller(inbox, hostname="127.0.0.1", port=port, ready_timeout=60, **how)
        controller.start()
        running.callback(controller.stop)
        if trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        if tls == "implicit":
            monkeypatch.setattr(mail, "IMPLICIT_TLS_PORT", port)
        if remote:
            monkeypatch.setattr(mail, "_is_local", lambda host: False)
        project.settings(f'[email]\nhost = "{host}"\nport = {port}\n{more}')
        return inbox

    with ExitStack() as running:
        yield start


def why_not_sent(project):
    try:
        return "".join(run(project, {"Cases": [PASSES]}, email=True).faults)
    except xltest.CannotRun as refusal:
        return str(refusal)


def test_one_message_has_the_totals_both_logs_and_the_workbook(serve, project):
    inbox = serve(ADDRESSES + "[environments.uat]")
    copy = run(project, env="uat", output=project.folder / "Prüfung.xlsx", email=True).copy
    (message,) = inbox.messages
    assert inbox.recipients == ["team@example.com", "lead@example.com"]
    assert message["From"] == "QA Team <qa@example.com>"
    assert message["Subject"] == "[xltest] cases.xlsx (uat): 1 of 5 automated cases failed"
    body = message.get_body().get_content().replace("\r", "")
    assert "Pass: 1\nFail: 1\nError: 1\nBlocked: 1\nReview: 1\nManual: 1\nSkipped: 1\n\nFail: T2 Names match" in body
    attached = {part.get_filename(): part.get_content() for part in message.iter_attachments()}
    assert attached["Prüfung.xlsx"] == copy.read_bytes()
    assert (
        attached["passed.txt"] == "Pass: T1 Rows load\r\nWhere: Cases, row 2\r\nExpected: 3 rows\r\nActual: 3 rows\r\n"
    )
    entries = attached["failed.txt"].split("\r\n\r\n")
    assert [entry.splitlines()[0] for entry in entries] == [
        "Fail: T2 Names match",
        "Error: T3",
        "Blocked: S2",
        "Review: S3",
    ]


@pytest.mark.parametrize("name", ["a\r\nBcc: other@example.com", "=?utf-8?q?a=0D=0ABcc:_other@example.com?="])
def test_text_cannot_add_a_header(serve, project, name):
    inbox = serve(f"{ADDRESSES}[environments.{json.dumps(name)}]")
    run(project, ALL_AWKWARD, env=name, email=True)
    (message,) = inbox.messages
    assert (message["Bcc"], len(inbox.recipients)) == (None, 2)
    assert "other@example.com" in message["Subject"]
    assert "Peña 日本 😀" in message.get_body().get_content()


@pytest.mark.parametrize(
    ("more", "how", "logins", "encrypted"),
    [
        (LOGIN + "starttls = true", {"tls": "starttls"}, ["pw-5521"], True),
        (LOGIN, {"tls": "starttls", "remote": True}, ["pw-5521"], True),
        (LOGIN, {"tls": "implicit", "remote": True}, ["pw-5521"], True),
        (LOGIN.replace("pw", "pä"), {"tls": "starttls"}, ["pä-5521"], True),
        (LOGIN, {}, ["pw-5521"], False),
        ("", {"tls": "starttls", "remote": True}, [], True),
        ("", {"remote": True}, [], False),
        ("", {"tls": "starttls", "trusted": False}, [], False),
    ],
)
def test_when_it_encrypts_and_logs_in(serve, project, more, how, logins, encrypted):
    inbox = serve(ADDRESSES + more, **how)
    assert why_not_sent(project) == ""
    assert (inbox.logins, inbox.encrypted) == (logins, [encrypted])


@pytest.mark.parametrize(
    ("more", "how", "message"),
    [
        ("", {"remote": True}, "STARTTLS extension not supported"),
        ("starttls = true", {}, "STARTTLS extension not supported"),
        ("starttls = false", {"remote": True}, "would travel unencrypted"),
        ("", {"tls": "starttls", "trusted": False}, "cannot be trusted"),
        ("", {"tls": "implicit", "trusted": False}, "cannot be trusted"),
        ("", {"tls": "starttls", "host": "localhost"}, "cannot be trusted.*mismatch"),
    ],
)
def test_the_password_goes_only_to_a_verified_server(serve, project, more, how, message):
    inbox = serve(ADDRESSES + LOGIN + more, **how)
    assert re.search(message, why_not_sent(project))
    assert (inbox.logins, inbox.messages) == ([], [])


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (ADDRESSES + LOGIN.replace("5521", "wrong"), "refused the login"),
        ('from = "qa@example.com"\nto = "nobody@example.com"', "refused nobody@example.com"),
        ('from = "qa@example.com"\nto = "a@example.com; nobody@example.com;"', "did not reach nobody@example.com"),
    ],
)
def test_a_refusal_is_reported(serve, project, more, message):
    serve(more)
    assert re.search(message, why_not_sent(project))


def test_a_server_that_is_down_is_named(project):
    port = servers.unused_port()
    project.settings(f'[email]\nhost = "127.0.0.1"\nport = {port}\n{ADDRESSES}')
    assert f"127.0.0.1:{port} cannot be reached" in why_not_sent(project)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (None, r"needs an \[email\] table"),
        ('from = "qa@example.com"', "email.to needs an address"),
        ('from = "qa"\nto = "a@example.com"', "email.from is not a mail address"),
        ('from = "qa@example.com"\nto = "a@example.com\\nBcc: b@example.com"', "on one line"),
        (ADDRESSES + 'user = "qa"', "both user and password"),
        (ADDRESSES + 'user = "qa"\npassword = "${env:XLTEST_NOT_SET}"', "XLTEST_NOT_SET"),
    ],
)
def test_bad_settings_are_found_before_the_run(project, table, message):
    project.settings(f'[email]\nhost = "localhost"\n{table}' if table else "")
    with pytest.raises(xltest.CannotRun, match=message):
        run(project, email=True)
