"""Each module measures one subject, in its function `run(bench)`."""
