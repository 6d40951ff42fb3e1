"""Long runs: a job over a table's posts, which can be stopped, resumed and spread over machines."""
