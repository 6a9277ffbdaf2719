"""The scripts here are text. Nothing runs them."""

import tomllib

import pytest

from guards.core.change import MemoryTree
from guards.core.document import Document
from guards.spend.paid import paid_calls, paid_command
from tests.support import PROJECT, examine

ASK = 'OpenAI().responses.create(model="gpt-5", input="hi")'
HEAD = "import argparse, os, sys\nfrom openai import OpenAI\n"
JS_ASK = 'await new OpenAI().responses.create({ model: "gpt-5", input: "hi" })'
JS_HEAD = 'import OpenAI from "openai";\n'
LAUNCH = "aws ec2 run-instances --image-id ami-1"
HELPER = f"{HEAD}def ask():\n    return {ASK}\n"


def refused(after, before=None):
    return [finding.path for finding in examine(after, before, only=["spend"]).findings]


def python(body):
    return {"job.py": HEAD + body.replace("ASK", ASK) + "\n"}


def javascript(body):
    return {"job.mjs": JS_HEAD + body.replace("ASK", JS_ASK) + "\n"}


def shell(body):
    return {"job.sh": "#!/bin/bash\n" + body.replace("LAUNCH", LAUNCH) + "\n"}


def parser(option):
    return f"p = argparse.ArgumentParser()\np.add_argument({option})\nargs = p.parse_args()\n"


# fmt: off
GATED = [
    python("import guards\n@guards.dry_by_default\ndef main():\n    ASK\nmain()"),
    python("import click\nfrom guards import dry_by_default\n@click.command()\n@dry_by_default()\ndef main():\n    ASK\nmain()"),
    python("from guards import dry_by_default\ndef main():\n    ASK\ndry_by_default(main)()"),
    python(parser('"--mode", default="estimate"') + "if args.mode == 'submit':\n    ASK"),
    python(parser('"--mode", default="estimate"') + "match args.mode:\n    case 'estimate':\n        pass\n    case _:\n        ASK"),
    python(parser('"--mode", default="plan"') + "def go():\n    ASK\n{'plan': print, 'go': go}[args.mode]()"),
    python(parser('"--budget", type=float, default=0') + "if args.budget <= 0:\n    sys.exit()\nASK"),
    python(parser('"--confirm"') + "if args.confirm is None:\n    sys.exit()\nASK"),
    python(parser('"--judge-model"') + "if args.judge_model:\n    ASK"),
    python(parser('"--yes", action="store_true"') + "if not args.yes and input('Go?').lower() not in ('y', 'yes'):\n    sys.exit()\nASK"),
    python(parser('"--live", action="store_true"') + "class Fake:\n    def ask(self): pass\nclass Real:\n    def ask(self):\n        ASK\n(Real() if args.live else Fake()).ask()"),
    python(parser('"--live", action="store_true"') + "if not args.live:\n    p.error('needs --live')\nASK"),
    python("def sure():\n    while True:\n        a = input('Go?')\n        if a == 'y':\n            return True\n        if a == 'n':\n            return False\nif sure():\n    ASK"),
    python("def sure():\n    try:\n        return input('Go?').strip().lower().startswith('y')\n    except EOFError:\n        return False\nif not sure():\n    sys.exit()\nASK"),
    python("def require():\n    if os.environ.get('SPEND', '').lower() not in {'1', 'true'}:\n        raise SystemExit('no')\nrequire()\nASK"),
    python("def flag(name, default):\n    raw = os.getenv(name)\n    if raw is None:\n        return default\n    return raw == '1'\nif not flag('DRY_RUN', True):\n    ASK"),
    python("import dataclasses\n@dataclasses.dataclass\nclass Job:\n    dry: bool = True\n    def run(self):\n        if not self.dry:\n            ASK\nJob().run()"),
    python("import functools\ndef gate(f):\n    @functools.wraps(f)\n    def wrapper(*a, **k):\n        if '--live' in sys.argv:\n            return f(*a, **k)\n    return wrapper\n@gate\ndef main():\n    ASK\nmain()"),
    python("import click\n@click.command()\ndef main():\n    click.confirm('Go?', abort=True)\n    ASK\nmain()"),
    python("import click\n@click.command()\n@click.confirmation_option()\ndef main():\n    ASK\nmain()"),
    python("import fire\ndef main(live=False):\n    if live:\n        ASK\nfire.Fire(main)"),
    python("import typer\napp = typer.Typer()\n@app.command()\ndef go(dry: bool = typer.Option(True, '--dry/--no-dry')):\n    if dry:\n        return\n    ASK\napp()"),
    python("from absl import app, flags\nflags.DEFINE_bool('live', False, '')\ndef main(_):\n    if flags.FLAGS.live:\n        ASK\napp.run(main)"),
    python("if len(sys.argv) > 1 and sys.argv[1] == 'really':\n    ASK"),
    python("live = False\nfor word in sys.argv[1:]:\n    if word == '--live':\n        live = True\nif live:\n    ASK"),
    python("assert os.getenv('I_ACCEPT_CHARGES')\nASK"),
    javascript('if (process.env.DRY_RUN !== "0") process.exit(0);\nASK'),
    javascript('const dry = (process.env.DRY_RUN ?? "true") === "true";\nif (!dry) ASK'),
    javascript('const args = new Set(process.argv.slice(2));\nif (args.has("--live")) ASK'),
    javascript('import { program } from "commander";\nprogram.option("--no-dry-run").argument("<file>").action(async (file, o) => { if (o.dryRun) return; ASK });\nprogram.parse();'),
    javascript('import yargs from "yargs";\nconst a = yargs(process.argv).option("dry-run", { type: "boolean", default: true }).argv;\nif (!a.dryRun) ASK'),
    javascript('import minimist from "minimist";\nconst { live = false } = minimist(process.argv.slice(2));\nif (live) ASK'),
    javascript('import readline from "node:readline";\nconst rl = readline.createInterface({});\nconst a = await new Promise((done) => rl.question("Go?", done));\nif (!/^y/i.test(a)) process.exit(1);\nASK'),
    javascript('async function run({ dryRun = true } = {}) { if (!dryRun) ASK }\nrun();'),
    javascript('switch (process.env.MODE || "plan") { case "plan": break; case "go": ASK; break; }'),
    shell('eval "$(guards spend --guard -- "$0" "$@" || echo exit 2)"\nLAUNCH'),
    shell('eval "$(guards spend --guard "$0" "$@")"\nLAUNCH'),
    shell('[ "${1:-}" = --live ] || { echo "dry run: pass --live"; exit 0; }\nLAUNCH'),
    shell("guards spend -- LAUNCH"),
]
FREE = [
    python("from fastapi import FastAPI\nimport uvicorn\napp = FastAPI()\n@app.post('/')\ndef ask():\n    ASK\nuvicorn.run(app)"),
    python("import gradio\ndef ask():\n    ASK\ngradio.Interface(ask).launch()"),
    python("import streamlit as st\nif st.button('Ask'):\n    ASK"),
    python("from unittest.mock import patch\nwith patch('openai.OpenAI'):\n    ASK"),
    python("os.environ['OPENAI_BASE_URL'] = 'http://localhost:8000/v1'\nASK"),
    python("OpenAI(base_url=os.getenv('URL', 'http://gpu-box:8000/v1')).chat.completions.create(model='m')"),
    python("OpenAI().moderations.create(input='x')\nOpenAI().batches.retrieve('b')"),
    python("import anthropic\nanthropic.Anthropic().messages.count_tokens(model='m')"),
    python("import litellm\nlitellm.completion(model='ollama/llama3')\nlitellm.completion_cost(model='gpt-5')"),
    python("import ollama\nollama.chat(model='llama3')"),
    python("from langchain_ollama import ChatOllama\nChatOllama(model='llama3').invoke('hi')"),
    python("from langchain_openai import ChatOpenAI\nChatOpenAI(base_url='http://localhost:1234/v1').invoke('hi')"),
    python("from langchain_openai import ChatOpenAI\nprint(ChatOpenAI().get_num_tokens('hi'))"),
    python("from langchain_core.prompts import PromptTemplate\nPromptTemplate.from_template('gpt-4o').invoke({})"),
    python("import dspy\ndspy.configure(lm=dspy.LM('ollama_chat/llama3'))\ndspy.Predict('q -> a')(q='hi')"),
    python("from pydantic_ai import Agent\nAgent('test').run_sync('hi')"),
    python("import boto3\nboto3.client('ec2').run_instances(DryRun='--live' not in sys.argv)"),
    python("import boto3\nboto3.client('ec2', endpoint_url='http://localhost:4566').run_instances()"),
    python("import stripe\nstripe.api_key = os.environ['STRIPE_TEST_KEY']\nstripe.Refund.create()"),
    python("import stripe\nstripe.Customer.create()\nstripe.Charge.list()"),
    python("import requests\nrequests.get('https://api.openai.com/v1/batches')"),
    javascript('import express from "express";\nexpress().post("/", async () => ASK).listen(80);'),
    javascript('test("asks", async () => ASK);'),
    javascript("export const handler = async () => ASK;"),
    javascript('import { generateText } from "ai";\nimport { createOpenAI } from "@ai-sdk/openai";\nawait generateText({ model: createOpenAI({ baseURL: "http://localhost:1234/v1" })("m") });'),
    shell("terraform apply\nclaude mcp list\ncodex login\naws ec2 describe-instances\nsky launch a.yaml"),
    shell("LAUNCH --dry-run\naws --endpoint-url http://localhost:4566 ec2 run-instances"),
    shell("curl https://api.openai.com/v1/batches\ncurl -d @a http://localhost:8000/v1/chat/completions"),
    shell("launch() { LAUNCH; }"),
]
LIVE = [
    python("import guards\nASK\n@guards.dry_by_default\ndef main(): pass\nmain()"),
    python("if not os.getenv('OPENAI_API_KEY'):\n    sys.exit('no key')\nASK"),
    python("if len(sys.argv) != 2:\n    sys.exit('usage')\nASK"),
    python(parser('"--input"') + "if not args.input:\n    p.error('needs an input')\nASK"),
    python(parser('"--dry-run", action="store_true"') + "if args.dry_run:\n    sys.exit()\nASK"),
    python(parser('"--live", action="store_true"') + "if not args.live:\n    print('dry run')\nASK"),
    python(parser('"--live", type=bool, default=True') + "if args.live:\n    ASK"),
    python("def run(args):\n    ASK\np = argparse.ArgumentParser()\np.add_subparsers().add_parser('run').set_defaults(func=run)\nargs = p.parse_args()\nargs.func(args)"),
    python("input('Go? [y/N] ')\nASK"),
    python("if sys.stdin.isatty() and input('Go?') != 'y':\n    sys.exit()\nASK"),
    python("if os.getenv('LIVE', 'false'):\n    ASK"),
    python("from concurrent.futures import ThreadPoolExecutor\ndef one(q):\n    ASK\nwith ThreadPoolExecutor() as pool:\n    list(pool.map(one, open('q')))"),
    python("import threading\ndef one():\n    ASK\nthreading.Thread(target=one).start()"),
    python("import pandas\npandas.read_csv('a')['q'].apply(lambda q: ASK)"),
    python("import click\n@click.group()\ndef cli(): pass\n@cli.command()\ndef go():\n    ASK\ncli()"),
    python("import tenacity\n@tenacity.retry()\ndef go():\n    for _ in range(3):\n        try:\n            return ASK\n        except OSError:\n            continue\ngo()"),
    python("import functools\nf = functools.partial(OpenAI().chat.completions.create, model='m')\nf()"),
    python("client = None\ndef get():\n    global client\n    if client is None:\n        client = OpenAI()\n    return client\nget().images.generate()"),
    python("import litellm\nlitellm.completion(model='gpt-5')"),
    python("import instructor\ninstructor.from_openai(OpenAI()).chat.completions.create(response_model=A)"),
    python("from langchain_anthropic import ChatAnthropic\nfrom langchain_core.output_parsers import StrOutputParser\n(prompt | ChatAnthropic() | StrOutputParser()).invoke({})"),
    python("from langchain_openai import OpenAIEmbeddings\nfrom langchain_community.vectorstores import FAISS\nFAISS.from_documents(docs, OpenAIEmbeddings())"),
    python("from langgraph.graph import StateGraph\ng = StateGraph(dict)\ng.add_node('a', lambda s: ASK)\ng.compile().invoke({})"),
    python("from llama_index.core import VectorStoreIndex\nVectorStoreIndex.from_documents(docs)"),
    python("import dspy\ndspy.configure(lm=dspy.LM('openai/gpt-5'))\ndspy.Predict('q -> a')(q='hi')"),
    python("from pydantic_ai import Agent\nAgent('openai:gpt-5').run_sync('hi')"),
    python("from crewai import Crew\nCrew(agents=[]).kickoff()"),
    python("from agents import Agent, Runner\nRunner.run_sync(Agent(name='a'), 'hi')"),
    python("import google.generativeai as genai\ngenai.GenerativeModel('gemini-2.5-pro').generate_content('hi')"),
    python("import httpx\nwith httpx.Client(base_url='https://api.anthropic.com') as c:\n    c.post('/v1/messages', json={})"),
    python("from urllib.request import Request, urlopen\nurlopen(Request('https://api.openai.com/v1/embeddings', data=b''))"),
    python("import http.client\nhttp.client.HTTPSConnection('api.openai.com').request('POST', '/v1/responses')"),
    python("import subprocess\nsubprocess.run(['claude', '-p', 'fix it'])"),
    python("import modal\napp = modal.App()\n@app.function(gpu='H100')\ndef train(): pass\n@app.local_entrypoint()\ndef main():\n    train.remote()"),
    python("import boto3\nboto3.client('sns').publish(PhoneNumber='+15555550100')"),
    python("from google.cloud import compute_v1\ncompute_v1.InstancesClient().insert()"),
    javascript('if (process.argv.length < 3) process.exit(1);\nASK'),
    javascript('const file = process.argv[2];\nif (!file) throw new Error("usage");\nASK'),
    javascript('class A { constructor() { this.c = new OpenAI(); } go() { return this.c.images.generate({}); } }\nnew A().go().catch(() => process.exit(1));'),
    javascript('import pLimit from "p-limit";\nconst limit = pLimit(4);\nawait Promise.all(rows.map((r) => limit(async () => ASK)));'),
    javascript('import { generateText } from "ai";\nimport { openai } from "@ai-sdk/openai";\nawait generateText({ model: openai("gpt-5") });'),
    javascript('import { EC2Client, RunInstancesCommand } from "@aws-sdk/client-ec2";\nawait new EC2Client({}).send(new RunInstancesCommand({}));'),
    javascript('import Stripe from "stripe";\nawait new Stripe(process.env.KEY).paymentIntents.create({});'),
    javascript('import axios from "axios";\nawait axios.post("https://api.openai.com/v1/responses", {});'),
    javascript('import https from "https";\nhttps.request({ hostname: "api.anthropic.com", path: "/v1/messages", method: "POST" });'),
    shell("terraform -chdir=infra apply -auto-approve"),
    shell("terraform plan -out tfplan\nterraform apply tfplan"),
    shell("aws --region eu-west-1 ec2 run-instances"),
    shell('while :; do cat PROMPT.md | claude --dangerously-skip-permissions; done'),
    shell('npx -y @anthropic-ai/claude-code -p "fix it"'),
    shell('curl -X POST "${OPENAI_BASE_URL:-https://api.openai.com/v1}/chat/completions"'),
    shell(f"python3 - <<'PY'\n{HEAD}{ASK}\nPY"),
    shell('LAUNCH\neval "$(guards spend --guard -- "$0" "$@")"'),
]
# fmt: on


def last_lines(files):
    return "".join(files.values())[-60:]


@pytest.mark.parametrize("files", GATED + FREE, ids=last_lines)
def test_leaves_alone(files):
    assert refused(files) == []


@pytest.mark.parametrize("files", GATED, ids=last_lines)
def test_gated_calls_are_still_seen(files):
    ((path, text),) = files.items()
    calls = paid_calls(Document(path, text))
    assert calls or "guards spend -- " in text


@pytest.mark.parametrize("files", LIVE, ids=last_lines)
def test_refuses(files):
    assert refused(files) == list(files)


CASES = [
    case
    for file in sorted((PROJECT / "fixtures/tuning/spend").glob("*.toml"))
    for case in tomllib.loads(file.read_text(encoding="utf-8"))["commit"]
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_tuning_fixtures(case):
    before = case.get("before", {})
    after = {**before, **case.get("files", {})}
    for path in case.get("deleted", ()):
        del after[path]
    assert bool(refused(after, before)) == (case["expect"] == "refuse")


@pytest.mark.parametrize(
    ("script", "helpers"),
    [
        ("from lib.llm import ask\nask()", {"lib/llm.py": HELPER}),
        ("import lib.llm\nlib.llm.ask()", {"lib/llm.py": HELPER}),
        ("from lib import llm\nllm.ask()", {"lib/__init__.py": "", "lib/llm.py": HELPER}),
        ("from lib import ask\nask()", {"src/lib/__init__.py": "from .llm import *", "src/lib/llm.py": HELPER}),
    ],
)  # fmt: skip
def test_a_call_in_a_helper_is_laid_at_the_script(script, helpers):
    (finding,) = examine({"run.py": script, **helpers}, only=["spend"]).findings
    assert (finding.path, finding.line) == ("run.py", 2)
    assert "llm.py" in finding.message


@pytest.mark.parametrize(
    ("script", "helper"),
    [
        ('import { ask } from "./llm.js";\nask();', f"{JS_HEAD}export const ask = async () => {JS_ASK};"),
        ('import ask from "./llm";\nask();', f"{JS_HEAD}export default async function ask() {{ {JS_ASK} }}"),
        ('const { ask } = require("./llm");\nask();', f"{JS_HEAD}async function ask() {{ {JS_ASK} }}\nmodule.exports = {{ ask }};"),
    ],
)  # fmt: skip
def test_follows_javascript_imports(script, helper):
    assert refused({"run.ts": script, "llm.ts": helper}) == ["run.ts"]


def test_a_helpers_main_block_does_not_run_on_import():
    before = {"llm.py": f"{HELPER}def free(): pass\nif __name__ == '__main__':\n    ask()\n"}
    assert refused({**before, "run.py": "import llm\nllm.free()\n"}, before) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"llm.py": "def ask(): pass\n"}, {"llm.py": HELPER}),
        ({"settings.py": "DRY_RUN = True\n"}, {"settings.py": "DRY_RUN = False\n"}),
    ],
)
def test_notices_a_change_to_a_file_that_the_script_uses(old, new):
    script = "import llm, settings\nif not settings.DRY_RUN:\n    llm.ask()\n"
    before = {"run.py": script, "llm.py": HELPER, "settings.py": "DRY_RUN = False\n", **old}
    assert refused({**before, **new}, before) == ["run.py"]


def test_an_old_spender_stays_quiet():
    assert refused(python("print(1)\nASK\nASK"), python("ASK")) == []


@pytest.mark.parametrize(
    ("line", "body", "expected"),
    [
        ("python job.py", "if '--live' in sys.argv:\n    ASK", []),
        ("python job.py --dry-run", "if '--dry-run' not in sys.argv:\n    ASK", []),
        ("python job.py --live", "if '--live' in sys.argv:\n    ASK", ["job.sh"]),
        ('uv run python "$(dirname "$0")/job.py"', "ASK", ["job.sh"]),
        ("python -m job", "ASK", ["job.sh"]),
    ],
)
def test_a_script_that_starts_another(line, body, expected):
    assert refused(shell(line) | python(body), python(body)) == expected


def test_a_function_of_a_sourced_file():
    before = {"lib.sh": f"launch() {{ {LAUNCH}; }}\n"}
    assert refused(shell("source lib.sh") | before, before) == []
    assert refused(shell("source lib.sh\nlaunch") | before, before) == ["job.sh"]


@pytest.mark.parametrize(
    ("body", "vendor", "metered"),
    [
        ("ASK", "OpenAI", True),
        ("OpenAI(base_url='https://api.deepseek.com').chat.completions.create()", "DeepSeek", False),
        ("import requests\nrequests.post('https://api.openai.com/v1/responses')", "OpenAI", False),
        ("import anthropic\nanthropic.AnthropicBedrock().messages.create()", "Anthropic", False),
        ("import stripe\nstripe.Payout.create()", "Stripe", False),
    ],
)  # fmt: skip
def test_says_what_the_meter_can_see(body, vendor, metered):
    (call,) = paid_calls(Document("job.py", python(body)["job.py"], tree=MemoryTree({})))
    assert (call.vendor, call.metered, call.by_default) == (vendor, metered, True)


def test_a_command_line_is_judged_through_its_wrappers():
    assert paid_command(["sudo", *LAUNCH.split()]).vendor == "AWS"
    assert paid_command(["aws", "s3", "ls"]) is None
    assert paid_command([]) is None
