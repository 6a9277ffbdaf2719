"""Checks `.guards/config.toml` against the types of `Config`, so the schema stands once."""

import math
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, NoReturn, get_args, get_origin

from guards.core.config import CONFIG_PATH, CONFIG_VERSION, Config
from guards.core.errors import GuardsError, NewerFormatError, did_you_mean
from guards.core.limits import MAX_FILE_BYTES
from guards.core.text import decode

_NOUNS = {str: "a string", int: "a whole number", float: "a number", bool: "true or false"}


class _BadValueError(Exception):
    pass


def parse_config(data: bytes, level_names: Iterable[str], name: str = CONFIG_PATH) -> Config:
    """`level_names` are the guards and rules that `[levels]` may name."""
    if len(data) > MAX_FILE_BYTES:
        raise GuardsError(f"{name} is larger than {MAX_FILE_BYTES:,} bytes")
    try:
        table = tomllib.loads(decode(data))
    except (ValueError, RecursionError) as error:
        raise GuardsError(f"{name} is not valid TOML: {error}") from None
    version = table.get("version")
    if isinstance(version, int) and version > CONFIG_VERSION:
        raise NewerFormatError(name, version, CONFIG_VERSION)
    try:
        config: Config = _record(Config, table, "")
        if config.levels:
            _check_levels(config, level_names)
    except _BadValueError as error:
        raise GuardsError(f"{name}: {error}") from None
    return config


def _check_levels(config: Config, level_names: Iterable[str]) -> None:
    custom = [rule.name for rule in config.danger.custom]
    allowed = {*level_names, *custom, *(f"danger/{name}" for name in custom)}
    for key in config.levels:
        if key not in allowed:
            raise _BadValueError(f"unknown rule '{key}' in [levels]{did_you_mean(key, allowed)}")


def _convert(kind: Any, value: object, key: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:  # TOML has no null, so a value that is there is the other type
        return _convert(next(each for each in arguments if each is not NoneType), value, key)
    if origin is Literal:
        if value not in arguments:
            _refuse(key, " or ".join(f'"{choice}"' for choice in arguments), value)
        return value
    if origin is tuple:
        if not isinstance(value, list):
            _refuse(key, "a list", value)
        return tuple(_convert(arguments[0], item, f"{key}[{n}]") for n, item in enumerate(value))
    if kind in _NOUNS:
        return _scalar(kind, value, key)
    if not isinstance(value, dict):
        _refuse(key, "a table", value)
    if origin is Mapping:
        return {name: _convert(arguments[1], item, f"{key}.{name}") for name, item in value.items()}
    return _record(kind, value, f"{key}.")


def _scalar(kind: Any, value: Any, key: str) -> Any:
    if type(value) is not kind and not (kind is float and type(value) is int):
        _refuse(key, _NOUNS[kind], value)
    if kind in (int, float) and not 0 <= value < math.inf:
        _refuse(key, "zero or more", value)
    return value


def _record(kind: Any, table: dict[str, object], prefix: str) -> Any:
    fields = kind.__annotations__
    for name in table:
        if name not in fields:
            raise _BadValueError(f"unknown key '{prefix}{name}'{_hint(name, fields, prefix)}")
    for name in fields:
        if name not in table and name not in kind._field_defaults:
            raise _BadValueError(f"'{prefix}{name}' is missing")
    return kind(**{name: _convert(fields[name], table[name], prefix + name) for name in table})


def _hint(name: str, siblings: Collection[str], prefix: str) -> str:
    for table, key in _all_keys():
        if key == name:
            return f"; it belongs {f'under [{table}]' if table else 'above the first table'}"
    elsewhere = [f"{table}.{key}" for table, key in _all_keys() if table]
    return (
        did_you_mean(name, siblings)
        or did_you_mean(prefix + name, elsewhere)
        or f"; the keys here are {', '.join(siblings)}"
    )


def _all_keys() -> Iterator[tuple[str, str]]:
    for name, kind in Config.__annotations__.items():
        yield "", name
        yield from ((name, key) for key in getattr(kind, "_fields", ()))


def _refuse(key: str, expected: str, value: object) -> NoReturn:
    raise _BadValueError(f"'{key}' must be {expected}, not {value!r:.60}")
