import shlex
from decimal import Decimal

import pytest

from guards.core.errors import GuardsError
from guards.spend.meter.money import parse_usd, usd, usd_range
from guards.spend.meter.secrets import Secrets
from guards.spend.meter.upstreams import DUMMY_KEY, keys_in, metered_environment, upstreams_in
from guards.spend.wrapper.access import Access

SECRETS = Secrets.among(
    {"ACME_TOKEN": "hunter2hunter2", "LOCAL_API_KEY": "x", "EDITOR": "evaluate"}
)


@pytest.mark.parametrize(
    "line",
    [
        "python evaluate.py --max-tokens 100 --model x",
        "python a.py --max_tokens=100 --task-name risk-assessment-for-the-year",
        "python a.py --no-secret --verbose --sort-key name --pad-token=x",
        "curl https://example.com/a?b=c",
    ],
)
def test_an_ordinary_command_is_shown_as_it_is(line):
    assert shlex.split(SECRETS.command_line(shlex.split(line))) == shlex.split(line)


@pytest.mark.parametrize(
    "line",
    [
        "a.py hunter2hunter2",
        "a.py --api-key hunter3",
        "a.py --api_key=hunter3",
        "env OPENAI_API_KEY=hunter3 a.py",
        "a.py sk-ant-hunter3-0123456789abcdef",
        "curl -H 'Authorization: Bearer hunter3'",
        "curl -H 'x-api-key: hunter3'",
        "curl 'https://example.com/v1?key=hunter3&alt=sse'",
        "curl https://me:hunter3@example.com/",
        "python -c 'OpenAI(api_key=\"hunter3\")'",
        "python -c 'OpenAI(api_key = \"hunter3\")'",
        "sh -c 'a.py --token hunter3-0123456789'",
    ],
)
def test_a_key_in_a_command_is_hidden(line):
    shown = SECRETS.command_line(shlex.split(line))
    assert "hunter" not in shown
    assert "[hidden]" in shown


def test_keys_in_dotenv_are_used_by_the_meter_and_shadowed_for_the_child():
    access = Access(
        {"GEMINI_API_KEY": "hunter2hunter2", "AZURE_OPENAI_API_KEY": "hunter3", "OTHER": "unread"}
    )
    child = access.environment("http://127.0.0.1:1/t")
    assert access.upstreams["google"].credentials == {"x-goog-api-key": "hunter2hunter2"}
    assert child["GEMINI_API_KEY"] == child["AZURE_OPENAI_API_KEY"] == DUMMY_KEY
    assert child.keys().isdisjoint({"OTHER", "PYTHON_DOTENV_DISABLED", "GOOGLE_API_KEY"})


@pytest.mark.parametrize("name", ["GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE"])
def test_a_switch_to_a_cloud_is_off_wherever_it_was_set(name, monkeypatch):
    from_file = Access({name: "true"}).environment("http://127.0.0.1:1/t")
    assert (from_file[name], from_file["PYTHON_DOTENV_DISABLED"]) == ("0", "1")
    monkeypatch.setenv(name, "true")
    assert Access({}).environment("http://127.0.0.1:1/t")[name] == "0"


def test_no_variable_of_the_child_holds_a_key():
    user = {
        "OPENAI_API_KEY": "hunter2hunter2",
        "COPY": "Bearer hunter2hunter2",
        "AZURE_OPENAI_API_KEY": "hunter3",
        "OTHER": "kept",
    }
    child = metered_environment(user, "http://127.0.0.1:1/t", keys_in(user))
    assert "hunter" not in str(child)
    assert (child["OTHER"], child["ANTHROPIC_API_KEY"]) == ("kept", DUMMY_KEY)


@pytest.mark.parametrize(
    "variables",
    [
        {"OPENAI_BASE_URL": "hunter3"},
        {"OPENAI_BASE_URL": "http://a:hunter3"},
        {"OPENAI_API_KEY": "hunter3\nb"},
    ],
)
def test_a_bad_variable_is_named_but_not_quoted(variables):
    with pytest.raises(GuardsError, match=next(iter(variables))) as error:
        upstreams_in(variables)
    assert "hunter" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "amount"), [("5", "5"), ("$0.10\n", "0.1"), (".5", "0.5"), ("0", "0")]
)
def test_amounts(text, amount):
    assert parse_usd(text) == Decimal(amount)


@pytest.mark.parametrize(
    "text", ["", "-1", "-0", "abc", "inf", "nan", "1e999", "1,5", "1_0", "٥", "9" * 400]
)
def test_what_is_no_amount(text):
    assert parse_usd(text) is None


@pytest.mark.parametrize(
    ("amount", "shown"),
    [
        ("0", "$0.00"),
        ("0.1", "$0.10"),
        ("0.064", "$0.064"),
        ("1e-9", "$0.000001"),
        ("1234.561", "$1,234.57"),
    ],
)
def test_amounts_are_shown_rounded_up(amount, shown):
    assert usd(Decimal(amount)) == shown


@pytest.mark.parametrize(
    ("low", "high", "shown"),
    [
        ("0.004596", "0.04221", "$0.0045 to $0.0423"),
        ("0.3", "0.5", "$0.30 to $0.50"),
        ("0.3049", "2.051", "$0.30 to $2.06"),
    ],
)
def test_a_range_has_one_precision_and_holds_both_ends(low, high, shown):
    assert usd_range(Decimal(low), Decimal(high)) == shown
