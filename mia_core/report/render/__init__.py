"""Lays out a report as PDF, HTML or plain text."""
