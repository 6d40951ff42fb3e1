"""`cogsent report`: one offline page about a table of posts."""
