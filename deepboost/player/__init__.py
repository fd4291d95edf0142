"""What can be drawn, and the JavaScript that draws it. It knows no page and no host."""
