"""A free stand-in for a model, and an example of a command template.

It reads a prompt on standard input and prints a reply. As a generator it repeats some of the task's
notes, and fewer if AGENTS.md asks for three sentences. As a judge or reader it looks for words.
"""

import json
import random
import re
import sys
from pathlib import Path


def write(prompt: str) -> str:
    rules = Path("AGENTS.md").read_text("utf-8") if Path("AGENTS.md").exists() else ""
    if "canary word" in prompt:
        word = re.search(r"canary word is ([\w-]+)", rules)
        return word[1] if word else "NONE"
    notes = re.findall(r"(?m)^- (.*)", prompt) or [prompt]
    kept = [note for note in notes if random.random() < 0.9] or notes
    return " ".join(kept[:3] if "three sentences" in rules else kept)


def judge(checklist: str, reply: str) -> dict[str, object]:
    facts = re.findall(r"(?m)^(\d+)\. (.*)", checklist)
    stated = [int(number) for number, fact in facts if fact.lower() in reply.lower()]
    penalty = 2 if "strict" in sys.argv else 1
    return {"facts": stated, "overall": max(10 - penalty * (len(facts) - len(stated)), 1)}


def choose(question: str, text: str) -> str:
    choices: list[tuple[str, str]] = re.findall(r"(?m)^ +([A-Z])\) (.*)", question)
    return next((letter for letter, choice in choices if choice in text), choices[-1][0])


def reply_to(prompt: str) -> str:
    sealed = re.search(r"\nANSWER (\w+) .*\n$", prompt)
    if sealed is None:
        return write(prompt)
    seal = sealed[1]
    parts = dict(re.findall(rf"(?ms)^<<([A-Z ]+) {seal}>>\n(.*?)\n<<END {seal}>>", prompt))
    answer: dict[str, object]
    if "QUESTIONS" in parts:
        questions = re.split(r"(?m)^\d+\. ", parts["QUESTIONS"])[1:]
        answer = {"letters": [choose(question, parts["TEXT"]) for question in questions]}
    else:
        answer = {label: judge(parts["CHECKLIST"], parts[f"REPLY {label}"]) for label in "AB"}
    return f"ANSWER {seal} {json.dumps(answer)}"


if __name__ == "__main__":
    sys.stdout.buffer.write(reply_to(sys.stdin.buffer.read().decode()).encode())
