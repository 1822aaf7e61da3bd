"""The one way to call the code. It needs torch alone, since regression tests hold a copy of it."""
