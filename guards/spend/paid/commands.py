"""Command-line tools that spend: agents, model clients, clouds, messaging and payments."""

import re

from guards.readers.actions import Command
from guards.spend import may_be_script
from guards.spend.paid.charge import (
    AGENT,
    MACHINE,
    MESSAGE,
    MODEL,
    PAYMENT,
    Charge,
    is_local_model,
    is_own_machine,
    points_home,
)

_UNATTENDED = r".*(?: |^)(?:--?auto-approve(?!=false)|--yes|-y|--skip-preview|--non-interactive)\b"
# Program: vendor, kind, and the arguments that spend. Options before them are skipped.
_TOOLS = {
    "gcloud": (
        "Google Cloud",
        MACHINE,
        r"(?:alpha |beta )?(?:compute (?:instances (?:bulk )?|tpus \S+ |tpus "
        r"|instance-groups managed |disks |reservations )"
        r"(?:create|start|resize)|container (?:clusters|node-pools) (?:create|resize)"
        r"|(?:sql|redis|spanner|filestore|workbench|notebooks|bigtable|alloydb) instances create"
        r"|(?:dataproc|alloydb) clusters create|(?:ai|ai-platform) \S+ (?:create|submit"
        r"|deploy-model)"
        r"|batch jobs submit|dataflow \S+ run|composer environments create)",
    ),
    "az": (
        "Azure",
        MACHINE,
        r"(?:(?:vm|vmss|aks|aks nodepool|container|redis|cosmosdb|sql db|appservice plan"
        r"|batch pool|ml job"
        r"|ml compute|ml online-deployment|\w+ flexible-server|deployment \w+) create|vm start"
        r"|(?:aks|vmss) scale)"
        r"(?!.*--(?:what-if|validate|confirm-with-what-if))",
    ),
    "doctl": (
        "DigitalOcean",
        MACHINE,
        r"(?:compute (?:droplet|volume|load-balancer)|(?:kubernetes|k8s) cluster|databases?"
        r"|apps) create",
    ),
    "hcloud": ("Hetzner", MACHINE, r"(?:server|volume|load-balancer) create"),
    "linode-cli": ("Linode", MACHINE, r"linodes create|lke cluster-create"),
    "vultr-cli": ("Vultr", MACHINE, r"(?:instance|bare-metal|kubernetes) create"),
    "scw": ("Scaleway", MACHINE, r"\w+ (?:server|cluster|instance) create"),
    "oci": ("Oracle Cloud", MACHINE, r"compute instance launch"),
    "eksctl": ("AWS", MACHINE, r"create (?:cluster|nodegroup)|scale nodegroup"),
    "kops": ("AWS", MACHINE, rf"(?={_UNATTENDED})(?:create|update) cluster"),
    "sam": ("AWS", MACHINE, r"deploy(?!.*(?:--guided|--confirm-changeset|--no-execute-changeset))"),
    "cdk": ("AWS", MACHINE, r"deploy.*--require-approval[ =]never"),
    "fly": (
        "Fly.io",
        MACHINE,
        r"(?:machines?|m) (?:run|create|clone)|scale (?:count|vm)|(?:postgres|pg) create"
        r"|launch.*(?:--now|--yes|-y)\b",
    ),
    "modal": ("Modal", MACHINE, r"run|deploy"),
    "runpodctl": ("RunPod", MACHINE, r"(?:create|start) pods?|pod (?:create|start)"),
    "vastai": ("Vast.ai", MACHINE, r"(?:create|launch|start) instance"),
    "sky": ("SkyPilot", MACHINE, rf"(?={_UNATTENDED})(?:jobs |spot |serve )?(?:launch|up|start)"),
    "dstack": ("dstack", MACHINE, rf"(?={_UNATTENDED})apply"),
    "ray": ("a Ray cluster", MACHINE, rf"(?={_UNATTENDED})up"),
    "hf": ("Hugging Face", MACHINE, r"jobs (?:uv )?run"),
    "terraform": (
        "Terraform",
        MACHINE,
        # A saved plan is applied without a question.
        rf"apply(?!.*-destroy)(?:(?={_UNATTENDED})"
        r"|(?: -\S+)*(?<!-var-file)(?<!-var) \S*(?i:plan)\S*$)",
    ),
    "pulumi": ("Pulumi", MACHINE, rf"(?={_UNATTENDED})(?:up|update)"),
    "openai": (
        "OpenAI",
        MODEL,
        r"(?:api )?(?:(?:chat[.:])?completions|responses|embeddings|images?|audio\S*?"
        r"|fine.tun\S*?|batches)[. ](?:create|generate|edit)",
    ),
    "replicate": ("Replicate", MODEL, r"run|train|(?:prediction|training) create"),
    "twilio": (
        "Twilio",
        MESSAGE,
        r"api:core:(?:messages|calls|incoming-phone-numbers):create|phone-numbers:buy|email:send",
    ),
    "stripe": (
        "Stripe",
        PAYMENT,
        r"(?=.*(?:--live|sk_live|LIVE))(?:(?:charges|payment_intents|refunds|transfers|payouts"
        r"|subscriptions) (?:create|confirm|capture)|post)",
    ),
    "codex": ("Codex", AGENT, r"(?:exec|e|review)(?!.*--oss)"),
    "opencode": ("OpenCode", AGENT, r"run"),
    "goose": ("Goose", AGENT, r"run"),
    "crush": ("Crush", AGENT, r"run"),
    "droid": ("Droid", AGENT, r"exec"),
    "kiro-cli": ("Kiro", AGENT, r"chat.*--no-interactive"),
    "openhands": ("OpenHands", AGENT, r".*(?:--headless|--task|-t)"),
    "aider": ("aider", AGENT, r"(?:.* )?(?:--message|--message-file|--msg|-m|-f)"),
    "amp": ("Amp", AGENT, r"(?:.* )?(?:-x|--execute)"),
    "copilot": ("Copilot", AGENT, r"(?:.* )?(?:-p|--prompt)"),
}
_SAME_TOOL = {
    "tofu": "terraform",
    "terragrunt": "terraform",
    "flyctl": "fly",
    "vast": "vastai",
    "claude-code": "claude",
    "gemini-cli": "gemini",
    "aider-chat": "aider",
    "aws-cdk": "cdk",
}
# Tools that answer a prompt, given as an argument or on standard input.
_PROMPTED = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "cursor-agent": "Cursor",
    "qwen": "Qwen Code",
    "cline": "Cline",
    "llm": "llm",
    "sgpt": "ShellGPT",
    "aichat": "AIChat",
    "mods": "Mods",
}
_DOWNLOADERS = ("curl", "wget", "http", "https", "xh")
_INTERPRETERS = {
    "python",
    "node",
    "tsx",
    "ts-node",
    "bun",
    "deno",
    "zx",
    "bash",
    "sh",
    "zsh",
    "source",
}
_HOUSEKEEPING = (
    r"mcp\S*|config|doctor|update|upgrade|(?:un)?install|log(?:in|out|s)|auth|setup-token"
    r"|plugins?|extensions"
    r"|models|keys|templates|aliases|status|completion|help|agents|migrate-installer|features"
    r"|sandbox|ls"
)
_ONLY_LOOKS = (
    r"--(?:help|version|dry-?run(?:=(?:true|client))?|generate-cli-skeleton|list-\S+)|help"
)


def tool_names() -> list[str]:
    return [*_TOOLS, *_SAME_TOOL, *_PROMPTED, "aws"]


def may_spend(command: Command) -> bool:
    """By its name alone: it is a paid tool, a downloader, or a way to start another script."""
    name = _SAME_TOOL.get(command.name, command.name)
    is_tool = name in _TOOLS or name in _PROMPTED or name in _DOWNLOADERS or name == "aws"
    return is_tool or is_interpreter(command) or is_a_file(command)


def is_interpreter(command: Command) -> bool:
    return command.name.rstrip("0123456789.") in _INTERPRETERS or command.name == "."


def is_a_file(command: Command) -> bool:
    return "/" in command.program.text or ("." in command.name and may_be_script(command.name))


def command_charge(command: Command) -> Charge | None:
    name, words = _SAME_TOOL.get(command.name, command.name), command.words
    if name in _DOWNLOADERS:
        from guards.spend.paid.http import download_charge

        return download_charge(command)
    if name not in _TOOLS and name not in _PROMPTED and name != "aws":
        return None
    if any(re.fullmatch(_ONLY_LOOKS, word) for word in words) or _is_local(name, command):
        return None
    if name == "aws":
        return _aws(words)
    if name in _TOOLS:
        vendor, kind, spending = _TOOLS[name]
        if command.upstream and command.upstream.name == "yes":
            words = [*words, "--yes"]
        if any(re.match(rf"(?:{spending})(?!\w)", line) for line in _from_the_verb(words)):
            return Charge(vendor, kind, metered=name == "openai")
    return Charge(_PROMPTED[name], AGENT) if name in _PROMPTED and _is_prompted(command) else None


def _from_the_verb(words: list[str]) -> list[str]:
    """The line from each word that may be the subcommand: an option's value looks like one."""
    lines = []
    for index, word in enumerate(words[:12]):
        lines.append(" ".join(word[:200].replace("\n", " ") for word in words[index:60]))
        follows_option = (
            index > 0 and words[index - 1].startswith("-") and "=" not in words[index - 1]
        )
        if (
            not word.startswith(("-", "${"))
            and not follows_option
            and word not in ("run-all", "run")
        ):
            break
    return lines


def _is_local(name: str, command: Command) -> bool:
    prefixes = ("AWS_",) if name == "aws" else ("OPENAI_", "ANTHROPIC_", "GOOGLE_GEMINI_")
    settings = {
        key: value for key, value in command.environment.items() if key.startswith(prefixes)
    }
    options = " ".join(word[:100] for word in command.words)
    servers = re.findall(r"--(?:endpoint-url|api-base|openai-api-base|base-url)[ =](\S+)", options)
    models = re.findall(r"(?:--model|-m)[ =](\S+)", options)
    is_client = name not in _TOOLS or _TOOLS[name][1] in (AGENT, MODEL)
    return is_client and (
        points_home(settings)
        or any(map(is_own_machine, servers))
        or any(map(is_local_model, models))
        or "--oss" in command.words
    )


def _aws(words: list[str]) -> Charge | None:
    from guards.spend.paid.services import AWS_OPERATIONS, aws_kind

    for line in _from_the_verb(words):
        service, operation, *_ = [*line.split(), "", ""]
        if re.fullmatch(
            AWS_OPERATIONS.get(service.replace("-", ""), "(?!)"), operation.replace("-", "")
        ):
            if service == "sns" and "--phone-number" not in line:
                return None
            return None if "--no-execute-changeset" in line else Charge("AWS", aws_kind(service))
    return None


def _is_prompted(command: Command) -> bool:
    words = command.words
    if words and (re.fullmatch(_HOUSEKEEPING, words[0]) or words[0] in ("-v", "-V", "-h")):
        return False
    if any(re.fullmatch(r"-p|--print|--prompt(=.*)?", word, re.DOTALL) for word in words):
        return True
    is_fed = any(
        source is not None for source in (command.stdin, command.stdin_file, command.upstream)
    )
    is_given = bool(words) and command.arguments[-1].literal is None and words[-1] != "${@}"
    return is_fed or is_given or any(" " in word for word in words)
