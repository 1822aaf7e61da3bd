"""Works out how a function or class is called, from what it says of itself and from trial runs."""
