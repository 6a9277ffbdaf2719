"""The few things that JavaScript can say and Python's `ast` cannot."""

import ast
from dataclasses import dataclass
from typing import Any

# A definition needs this field from Python 3.12, and before that has no such parameter.
NOT_GENERIC: dict[str, Any] = {"type_params": []}


@dataclass(eq=False)
class Closure(ast.expr):
    """A function or class that is used as a value."""

    _fields = ("definition",)
    definition: ast.FunctionDef | ast.ClassDef


@dataclass(eq=False)
class Reassign(ast.expr):
    """An assignment that declares nothing, and has a value."""

    _fields = ("target", "value")
    target: ast.expr
    value: ast.expr


@dataclass(eq=False)
class Defaulted(ast.expr):
    """A destructuring target with a fallback."""

    _fields = ("target", "fallback")
    target: ast.expr
    fallback: ast.expr


@dataclass(eq=False)
class Opaque(ast.expr):
    """Its value is unknown, but its parts may call something."""

    _fields = ("parts",)
    parts: list[ast.expr]


class Coalesce(ast.boolop):
    """`??`"""
