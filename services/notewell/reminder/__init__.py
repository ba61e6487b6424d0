"""Reminds people of commitments and delivers notifications."""
