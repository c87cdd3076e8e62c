"""What a decision on one page teaches about the other pages of its site."""
