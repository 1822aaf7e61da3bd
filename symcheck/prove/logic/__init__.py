"""Following the logic of a goal: quantifiers, cases and induction."""
