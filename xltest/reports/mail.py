"""`run --email`: one message with the totals, a log of passed and of failed cases, and the workbook."""

import base64
import ipaddress
import re
import smtplib
import socket
import ssl
from collections.abc import Iterable
from contextlib import closing, suppress
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, getaddresses, make_msgid
from pathlib import Path

from xltest.model.problems import CannotRun
from xltest.model.results import Result, Run
from xltest.model.verdicts import Verdict
from xltest.reports.wording import account, facts, headline, not_passed, one_line, pass_first, printable, title
from xltest.settings import Settings
from xltest.settings.settings import Email

IMPLICIT_TLS_PORT = 465
TIMEOUT_SECONDS = 60
LISTED = 20

_WORKBOOK_TYPES = {
    ".xlsx": "vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".xlsm": "vnd.ms-excel.sheet.macroEnabled.12",
}


def vet(settings: Settings) -> Email:
    """The mail settings, or CannotRun if no message could be sent with them. Contacts no server."""
    email = settings.email
    if email is None:
        raise CannotRun(f"{settings.path}: --email needs an [email] table, with host, from and to. Add one.")
    settings.require("email")
    if not email.host.strip() or not 0 < email.port < 65536:
        raise CannotRun(f"{settings.path}: [email] needs the mail server's host, and a port such as 25, 465 or 587.")
    if len(_addresses(settings, "from", email.sender)) > 1:
        raise CannotRun(f"{settings.path}: email.from must be one address.")
    _addresses(settings, "to", email.to)
    if bool(email.user) != bool(email.password):
        raise CannotRun(f"{settings.path}: to log in, [email] needs both user and password.")
    if email.user and email.starttls is False and email.port != IMPLICIT_TLS_PORT and not _is_local(email.host):
        raise CannotRun(f"{settings.path}: the mail password would travel unencrypted. Remove 'starttls = false'.")
    return email


def send(settings: Settings, run: Run, attachment: Path | None) -> None:
    email = vet(settings)
    try:
        message = _message(run, attachment)
        (sender,) = _addresses(settings, "from", email.sender)
        message["From"], message["To"] = sender, _addresses(settings, "to", email.to)
        message["Message-ID"] = make_msgid(domain=sender.domain)
        refused = _deliver(message, email)
    except (OSError, UnicodeError) as error:
        raise CannotRun(f"The mail was not sent: {_reason(error, email)}") from None
    if refused:
        raise CannotRun(f"The mail did not reach {', '.join(refused)}. Check email.to.")


def _addresses(settings: Settings, key: str, typed: str | list[str]) -> list[Address]:
    # Outlook separates addresses with semicolons.
    texts = [text.replace(";", ",").strip(", ") for text in ([typed] if isinstance(typed, str) else typed)]
    found = getaddresses(texts)
    if not found or any("\n" in text or "\r" in text for text in texts):
        raise CannotRun(f'{settings.path}: email.{key} needs an address on one line, such as "qa@example.com".')
    if not all(re.fullmatch(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+", address, re.ASCII) for _, address in found):
        raise CannotRun(f"{settings.path}: email.{key} is not a mail address: {typed}.")
    return [Address(name, *address.split("@")) for name, address in found]


def _message(run: Run, attachment: Path | None) -> EmailMessage:
    # Seven bits throughout, since a relay need not accept more.
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    where = f" ({run.environment})" if run.environment else ""
    message["Subject"] = f"[xltest] {_header_text(run.name + where)}: {headline(run)}"
    message["Date"] = format_datetime(run.finished)
    message["Auto-Submitted"] = "auto-generated"
    passed = [result for result in run.results if result.verdict is Verdict.PASS]
    failed = sorted(not_passed(run), key=lambda result: result.verdict is not Verdict.FAIL)
    message.set_content(_body(run, failed))
    for name, results in (("passed.txt", passed), ("failed.txt", failed)):
        message.add_attachment(_log(results), "text", "plain", filename=name, params={"charset": "utf-8"})
    if attachment:
        subtype = _WORKBOOK_TYPES.get(attachment.suffix.lower(), "octet-stream")
        message.add_attachment(attachment.read_bytes(), "application", subtype, filename=_header_text(attachment.name))
    return message


def _header_text(text: str) -> str:
    # In a header, "=?" starts an encoded word, which could decode to anything.
    return one_line(text, 200).replace("=?", "=_")


def _body(run: Run, failed: list[Result]) -> str:
    listed = [f"{result.verdict}: {title(result)}\n    {one_line(result.actual, 200)}" for result in failed[:LISTED]]
    if len(failed) > LISTED:
        listed.append(f"… and {len(failed) - LISTED:,} more in failed.txt")
    sections: list[Iterable[str]] = [
        [headline(run) + "."],
        [f"{verdict}: {count:,}" for verdict, count in pass_first(run.totals).items()],
        listed,
        run.notices,
        [f"{label}: {value}" for label, value in facts(run).items()],
    ]
    return printable("\n\n".join(filter(None, map("\n".join, sections)))) + "\n"


def _log(results: list[Result]) -> bytes:
    text = "\n".join(f"{result.verdict}: {title(result)}\n{account(result)}\n" for result in results)
    return (text or "No cases.\n").replace("\n", "\r\n").encode()


def _deliver(message: EmailMessage, email: Email) -> list[str]:
    """Gives the recipients that the server refused, if it took any at all."""
    # The default name of this machine needs a DNS look-up, which can take many seconds.
    address = (email.host, email.port, socket.gethostname())
    implicit = email.port == IMPLICIT_TLS_PORT
    if implicit:
        server: smtplib.SMTP = smtplib.SMTP_SSL(*address, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context())
    else:
        server = smtplib.SMTP(*address, timeout=TIMEOUT_SECONDS)
    with closing(server):
        server.ehlo_or_helo_if_needed()
        if not implicit and _wants_starttls(email, offered=server.has_extn("starttls")):
            server.starttls(context=ssl.create_default_context())
            server.ehlo()
        if email.user:
            _log_in(server, email)
        refused = server.send_message(message)
        with suppress(OSError):  # The message is already accepted.
            server.quit()
    return list(refused)


def _wants_starttls(email: Email, *, offered: bool) -> bool:
    if email.starttls is not None:
        return email.starttls
    # A relay on this machine commonly offers a certificate that it signed itself.
    return (offered and bool(email.user)) if _is_local(email.host) else (offered or bool(email.user))


def _log_in(server: smtplib.SMTP, email: Email) -> None:
    if (email.user + email.password).isascii():
        server.login(email.user, email.password)
        return
    # smtplib can send only ASCII credentials.
    code, answer = server.docmd("AUTH PLAIN", base64.b64encode(f"\0{email.user}\0{email.password}".encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, answer)


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _reason(error: Exception, email: Email) -> str:
    server = f"{email.host}:{email.port}"
    match error:
        case ssl.SSLCertVerificationError():
            return (
                f"the certificate of {server} cannot be trusted ({error.verify_message}). Check the host's name, "
                "or set the environment variable SSL_CERT_FILE to your company's root certificate."
            )
        case smtplib.SMTPAuthenticationError():
            return f"{server} refused the login. Check user and password in [email]."
        case smtplib.SMTPRecipientsRefused():
            return f"{server} refused {', '.join(error.recipients)}. Check email.to, and whether it needs a login."
        case smtplib.SMTPNotSupportedError():
            return f"{server} lacks what [email] asks for: {error} Check the port: 587 and 465 are the usual ones."
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=answer):
            return f"{server} answered {code} {answer if isinstance(answer, str) else answer.decode(errors='replace')}."
        case OSError(filename=str(name)):
            return f"{name} cannot be attached ({error.strerror})."
    return f"{server} cannot be reached ({error}). Check host and port in [email]."
