"""Settings and a run, as a scene or a Plotly figure: a folder a page, and what they share. No host is known here."""
