"""A connection's URL, in its parts."""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct

from xltest.model.problems import CannotCheck

# urlsplit ends a server at / or ? and refuses a [, all of which people leave unescaped in a password.
_SCHEME_AND_SERVER = re.compile(r"(?:([\w+]+)://)?(?:([^:/]*)(?::([^@]*))?@)?([^/?]*)")


class Url(Struct, frozen=True):
    """Each part is as it was typed. The scheme is empty if the text is no URL."""

    text: str
    scheme: str
    user: str | None
    password: str | None
    server: str
    path: str  # A database or a file, without the first slash.
    query: str

    @property
    def kind(self) -> str:
        return self.scheme.partition("+")[0].lower()

    @property
    def options(self) -> dict[str, str]:
        return dict(parse_qsl(self.query))

    def host_and_port(self) -> tuple[str, int | None]:
        if "@" in self.server:
            # The driver's message would quote the rest of the password as the host's name.
            raise CannotCheck("its URL has an @ in the password. Write that as %40, or use the 'password' setting.")
        found = re.fullmatch(r"(?:\[(.+)\]|([^:]*))(?::(\d+))?", self.server)
        if not (found and self.scheme):
            raise CannotCheck("its URL cannot be read. It should look like postgresql://user@host:5432/database.")
        return found[1] or found[2], int(found[3]) if found[3] else None

    def shown(self) -> str:
        """Without the password, even one that has an @ in it, and without the options, where secrets can hide."""
        scheme, _, rest = self.text.partition("://")
        login, at, place = rest.rpartition("@") if not rest.startswith("/") else ("", "", rest)
        return f"{scheme}://{re.split('[:?]', login)[0]}{at}{place.partition('?')[0]}"

    def with_file(self, change: Callable[[str], object]) -> str:
        """The URL with the path of its file changed, if it names one."""
        names_a_file = self.kind in ("sqlite", "duckdb") and self.path and not self.server
        if not names_a_file or self.path.startswith((":memory:", "file:")):
            return self.text
        return self.text.replace(f":///{self.path}", f":///{change(self.path)}", 1)


@lru_cache(maxsize=64)
def parse_url(text: str) -> Url:
    start = _SCHEME_AND_SERVER.match(text)
    assert start  # Every part is optional.
    rest = urlsplit("//server" + text[start.end() :], allow_fragments=False)
    return Url(text, start[1] or "", start[2], start[3], start[4], rest.path[1:], rest.query)
