"""Every setting, typed, in one place. docs/settings.md is the reference."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Annotated, Any, get_type_hints

import msgspec

from cadscout.errors import InputError

PREFIX = "CADSCOUT_"
Count = Annotated[int, msgspec.Meta(ge=1)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=86_400)]


@dataclass(frozen=True, kw_only=True)
class Config:
    """The field `delay` is the setting `CADSCOUT_DELAY`, and so on."""

    catalog: str = field(default="cadscout.db", repr=False)
    language: str | None = None
    budget: Count = 50_000
    depth_limit: Annotated[int, msgspec.Meta(ge=0)] = 0
    delay: Seconds = 0.5
    concurrency: Count = 2
    sites_at_once: Count = 50
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 60
    retries: Annotated[int, msgspec.Meta(ge=0)] = 4
    max_wait: Seconds = 600
    browser: str = "auto"
    broker: str = field(default="redis://localhost:6379/0", repr=False)
    visibility_timeout: Count = 300
    description_model: str = "default"
    category_model: str = "default"
    index: str | None = field(default=None, repr=False)
    index_key: str | None = field(default=None, repr=False)
    inspect: bool = False
    inspect_budget: Annotated[float, msgspec.Meta(gt=0, le=10**9)] = 1000
    photos: bool = False
    image_model: str = "facebook/dinov2-small"
    reread: bool = False
    page_pipelines: dict[str, int | None] = field(default_factory=dict)

    @classmethod
    def load(cls, settings: Mapping[Any, Any] | None = None, **options: Any) -> "Config":
        """From the environment, then Scrapy `settings`, then the `options` that are not None."""
        names = {PREFIX + option.name.upper(): option.name for option in fields(cls)}
        values = {name: os.environ[key] for key, name in names.items() if os.environ.get(key)}
        # Other programs put names with this prefix into the environment, as Kubernetes does for a service.
        slips = [
            key for key in os.environ if key.startswith(PREFIX) and key not in names and _near(key, names)
        ]
        for key in [*slips, *(settings or ())]:
            if key in names:
                values[names[key]] = (settings or {})[key]
            elif str(key).upper().startswith(PREFIX):
                hint = "".join(f"; did you mean {near}?" for near in _near(key, names))
                raise InputError(f"unknown setting {key}{hint}")
        for name in options.keys() - names.values():
            hint = "".join(f"; did you mean {names[near]}?" for near in _near(name, names))
            raise InputError(f"unknown option {name}{hint}")
        values |= {name: value for name, value in options.items() if value is not None}
        types = get_type_hints(cls, include_extras=True)
        return cls(**{name: _convert(name, value, types[name]) for name, value in values.items()})

    def as_settings(self) -> dict[str, Any]:
        return {PREFIX + option.name.upper(): getattr(self, option.name) for option in fields(self)}


def _near(key: str, names: Iterable[str]) -> list[str]:
    endings = [name.removeprefix(PREFIX) for name in names]
    return [PREFIX + near for near in get_close_matches(key.upper().removeprefix(PREFIX), endings, 1, 0.7)]


def _convert(name: str, value: object, kind: Any) -> Any:
    try:
        if isinstance(value, str) and value.startswith("{"):
            return msgspec.json.decode(value, type=kind)
        return msgspec.convert(
            os.fspath(value) if isinstance(value, os.PathLike) else value, kind, strict=False
        )
    except msgspec.DecodeError as error:
        raise InputError(f"{name.replace('_', ' ')} ({PREFIX}{name.upper()}): {error}") from error
