"""Best-so-far scores along computational effort."""
