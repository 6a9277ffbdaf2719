import pytest

from guards.readers.sql import statements


def heads(text):
    return [statement.tokens[0].text for statement in statements(text)]


@pytest.mark.parametrize(
    "first",
    [
        "SELECT 'a;b', 'it''s;';",
        r"SELECT 'it\'s; so';",
        r"SELECT 'C:\';",
        'SELECT "a;b", `c;d`;',
        "SELECT 1 -- a; b\n /* c; d */;",
        "SELECT 1 # it's; so\n;",
        "SELECT $$a;b$$, $x$ $$; $x$;",
        r"INSERT INTO a VALUES (1, 'a;)'), (2, 'it\'s;'), (now());",
        "SELECT 1\r\nGO\r\n",
        "SELECT 1 \\gset\n",
        "COPY a FROM stdin;\nit's\tdrop;\n\\.\n",
        "CREATE TRIGGER t BEGIN IF a THEN b; END IF; SELECT CASE WHEN 1 THEN 2 END; END;",
        "DELIMITER //\nCREATE PROCEDURE p() BEGIN a; b; END//\nDELIMITER ;\n",
        "DELIMITER $$\nCREATE PROCEDURE p() BEGIN a; b; END$$\nDELIMITER ;\n",
    ],
)
def test_finds_where_a_statement_ends(first):
    assert heads(f"{first} vacuum;") == [heads(first)[0], "VACUUM"]


@pytest.mark.parametrize("opening", ["'", "/*", "$$"])
def test_what_is_never_closed_runs_to_the_end(opening):
    assert heads(f"SELECT {opening} a; b;") == ["SELECT"]


@pytest.mark.parametrize(
    "marker",
    ["-- +goose Down", "-- migrate:down", "-- Down Migration", "--//@UNDO", "# --- !Downs"],
)
def test_knows_the_down_half(marker):
    text = f"SELECT 1;\n-- down with it\nSELECT 2;\n{marker}\nSELECT 3;\n-- Up\nSELECT 4"
    assert [each.undoes for each in statements(text)] == [False, False, True, False]
