"""The only importer of SymPy, which is slow to import: each module loads it on first need."""
