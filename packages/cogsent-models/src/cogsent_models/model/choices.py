"""A saved model with another of its heads, or with more rules."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from affect_cues import InputError

from cogsent_models.model.config import ModelConfig
from cogsent_models.reasoning.checks import check_rules
from cogsent_models.reasoning.program import read_rules


def with_head(config: ModelConfig, table: str) -> ModelConfig:
    if table not in (tables := config.network.tables):
        known = f"It has {', '.join(tables)}." if tables else "It was trained on one table."
        raise InputError(f"The model has no head called {table!r}. {known}")
    return replace(
        config,
        classes=tables[table],
        network=replace(config.network, table=table),
        training=replace(config.training, validation=config.training.tables[table]),
    )


def with_rules(config: ModelConfig, file: str | PathLike[str]) -> ModelConfig:
    if "rules" not in (settings := config.network.settings):
        raise InputError("This model takes no rules. The model emotions does, as does cerebral.")
    rules = f"{settings['rules']}\n{rules_in(file)}".strip()
    names = [name for own in config.network.tables.values() for name in own] or config.classes
    check_rules(
        read_rules(rules, "own"), config.classes, [*dict.fromkeys(names)], [*config.streams]
    )
    return replace(config, network=replace(config.network, settings=settings | {"rules": rules}))


def rules_in(file: str | PathLike[str]) -> str:
    """The file's text, which is sound."""
    try:
        text = Path(file).read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read the rules in {file}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"The rules in {file} are not UTF-8 text. Save them as that.") from error
    read_rules(text, "own")
    return text
