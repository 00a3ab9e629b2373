"""`Results` as the tables that the classical tests take."""
