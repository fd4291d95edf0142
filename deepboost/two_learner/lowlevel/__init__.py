"""What makes a round fast: vector code over tables that are stored by column."""
