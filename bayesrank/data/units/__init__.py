"""The units of evidence: what they are, what each weighs, and the scores in each."""
