"""What a link can say."""
