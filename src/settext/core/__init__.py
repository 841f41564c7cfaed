"""What every other folder may use. It knows neither language."""
