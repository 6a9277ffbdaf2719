"""Packages whose modules are found by listing them, so that adding one edits no list."""

import os
from importlib import import_module
from types import ModuleType


def plugin_names(package: str) -> list[str]:
    """As users write them, with hyphens. None of the modules is imported."""
    (folder,) = import_module(package).__path__
    modules = (file[:-3] for file in sorted(os.listdir(folder)) if file.endswith(".py"))
    return [module.replace("_", "-") for module in modules if module[0].isalpha()]


def load_plugin(package: str, name: str) -> ModuleType:
    return import_module(f"{package}.{name.replace('-', '_')}")
