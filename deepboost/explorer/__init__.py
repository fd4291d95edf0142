"""The app: settings, figures, the player and lessons. The only part that imports Streamlit or Plotly."""
