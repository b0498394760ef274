"""The small pieces that every observation is written with: numbers, seats and suit orders."""
