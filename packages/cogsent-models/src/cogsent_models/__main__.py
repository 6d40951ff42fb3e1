"""`python -m cogsent_models`, the form that `accelerate launch -m` needs."""

from cogsent_models.app.cli import main

main(prog_name="cogsent")
