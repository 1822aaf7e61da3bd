"""What every tactic works with: a goal's context, its samples, and the shapes of terms."""
