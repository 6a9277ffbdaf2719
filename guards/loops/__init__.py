"""The loops guard: prompts and scripts that restart a coding agent with nothing to stop them."""

from collections.abc import Iterable

from guards.core.change import Change
from guards.core.document import Document
from guards.core.rule import FileGuard
from guards.loops.places import Form, form_of
from guards.loops.signs import may_loop_over_agent


class LoopsGuard(FileGuard):
    def reads(self, path: str, head: str) -> bool:
        return form_of(path, head) is not None

    def may_find(self, document: Document) -> bool:
        form = form_of(document.path, document.text)
        if form is Form.SCRIPT:
            return may_loop_over_agent(document)
        if form is Form.PROMPT:
            from guards.loops.recognition import is_loop_prompt

            return is_loop_prompt(document)
        return form is Form.CONFIG

    def dependents(self, change: Change) -> Iterable[str]:
        prompts = [edit.path for edit in change.edits if _may_be_fed(edit.path)]
        if not prompts:
            return ()
        from guards.loops.feeders import runners_naming

        return runners_naming(prompts, change.after)


def _may_be_fed(path: str) -> bool:
    name = path.lower().rpartition("/")[2]
    is_task = name.endswith((".md", ".txt")) and name.startswith(("task", "goal", "plan", "instr"))
    return is_task or form_of(path, "") is Form.PROMPT


GUARD = LoopsGuard("loops")
