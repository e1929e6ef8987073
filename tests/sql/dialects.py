from xltest.databases import database_named


def dialect_named(name):
    return database_named(name).dialect
