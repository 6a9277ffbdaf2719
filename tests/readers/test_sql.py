import pytest

from guards.core.limits import PastLimitError
from guards.readers import sql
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
        "INSERT INTO a VALUES (1 -- it's\n);",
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
    text = f"SELECT 1;\n-- down with it\nSELECT 2;\n{marker}\nSELECT 3;\n-- Up{' ' * 99}\nSELECT 4"
    assert [each.undoes for each in statements(text)] == [False, False, True, False]


@pytest.mark.parametrize(
    "insert",
    [
        "INSERT INTO public.a (b, c) VALUES (1, 'x');\n",
        "INSERT INTO `a` VALUES (1,'it\\'s',NULL),(-2,_binary 'x',0.5);\n",
        "INSERT INTO a VALUES (now(), to_date('2020', 'yyyy'), '{}'::jsonb);\n",
        "INSERT [dbo].[a] ([b]) VALUES (CAST(N'1' AS Decimal(18, 2)))\nGO\n",
    ],
)
def test_the_rows_of_a_dump_do_not_count_towards_a_limit(insert, monkeypatch):
    monkeypatch.setattr(sql, "_MAX_TOKENS", 30)
    assert heads(insert * 100 + "DROP TABLE a;") == ["INSERT", "DROP"]


@pytest.mark.parametrize(
    "after",
    [
        "; INSERT INTO a VALUES (1 -- '\n); DROP TABLE a; -- ')",
        "; INSERT INTO a VALUES (2)\nDROP TABLE a",
        "; DROP TABLE a; INSERT INTO a VALUES (2)",
        ", (1\nGO\nDROP TABLE a\nGO\n)",
        "\n(DROP TABLE a)",
    ],
)
def test_passing_over_rows_hides_no_statement(after):
    found = statements(f"INSERT INTO a VALUES (1){after}")
    assert "DROP" in [token.word for each in found for token in each.tokens]


@pytest.mark.parametrize("limit", ["_MAX_TOKENS", "_MAX_STATEMENTS"])
def test_stops_at_a_limit(limit, monkeypatch):
    monkeypatch.setattr(sql, limit, 10)
    assert heads("a;" * 5) == ["A"] * 5
    with pytest.raises(PastLimitError, match="more than 10 SQL"):
        heads("a;" * 11)
