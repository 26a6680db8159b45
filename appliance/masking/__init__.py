"""Hides configured and secret-looking values in text and in JSON-like data."""

from appliance.masking.masker import MASK, Masker, secrets_in

__all__ = ["MASK", "Masker", "secrets_in"]
