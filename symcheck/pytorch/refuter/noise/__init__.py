"""Runs beside a copy in float64, whose noise shows what rounding may have decided."""
