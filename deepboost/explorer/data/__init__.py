"""The Streamlit part of the Data page."""
