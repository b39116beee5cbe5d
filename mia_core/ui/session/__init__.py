"""What one browser has loaded, chosen and computed."""
