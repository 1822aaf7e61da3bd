"""Plain records and small tools, which every part of the runner uses."""
