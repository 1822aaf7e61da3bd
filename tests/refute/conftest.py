collect_ignore = ["hard_claims.py"]  # `test_search` runs these with no clock
