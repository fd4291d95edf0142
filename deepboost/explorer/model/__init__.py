"""The Streamlit part of the Model page."""
