"""Firebird, for a URL such as firebird://qa@host/sales. SQLAlchemy's dialect for it does the rest."""

from xltest.databases import register
from xltest.databases.database import Database, Types
from xltest.model.table import Kind
from xltest.sql.dialects import Dialect


@register
class Firebird(Database):
    dialect = Dialect("firebird", q_strings=True, unsafe_functions=r"gen_id|rdb\$set_context")
    types = Types(created={Kind.TEXT: "blob sub_type text"})
    fold = staticmethod(str.upper)
    transactional = True
