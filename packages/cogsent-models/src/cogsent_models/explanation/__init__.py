"""Why a post gets its answer, and the ways to show that."""
