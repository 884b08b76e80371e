"""The programs that Morse Atlas is compared with."""
