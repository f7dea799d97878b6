"""Stored sheets: ops, history, plans, notes and proposals."""
