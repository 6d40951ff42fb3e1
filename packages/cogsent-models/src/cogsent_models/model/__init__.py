"""A trained model: what describes it, its folder, and predicting with it."""
