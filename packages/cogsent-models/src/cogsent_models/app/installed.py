"""Say what is missing in the small install, which only runs exported models."""

from importlib.util import find_spec

from affect_cues import InputError


def can_report() -> bool:
    return all(map(find_spec, ("plotly", "scipy", "sklearn")))


def check_report() -> None:
    if not can_report():
        raise InputError("This install cannot write reports: pip install plotly scikit-learn")


def check_torch() -> None:
    if not all(map(find_spec, ("cogsent_layers", "torch", "transformers"))):
        raise InputError(
            "This install has no torch, so it runs only exported models. Name the folder that "
            "`cogsent export` wrote with --model, or install cogsent-models with all that it needs."
        )
