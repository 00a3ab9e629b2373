"""From scores to the weighted rankings that the model sees."""
