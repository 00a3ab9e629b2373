"""Every guess: which rows hold results, and what each column stands for."""
