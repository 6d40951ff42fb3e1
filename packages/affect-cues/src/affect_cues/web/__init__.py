"""Fetch the pictures that a table names by web address, when the user asks for that."""
