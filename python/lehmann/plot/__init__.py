"""Pictures of runs, models and kernels. docs/plots.md is the manual.

Each module has functions that return a matplotlib Figure: records, stations, fields and movies.
"""
