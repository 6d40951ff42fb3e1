"""The commands of `cogsent`. Each imports heavy libraries late, so that `--help` is quick."""
