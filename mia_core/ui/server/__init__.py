"""The server around Streamlit: its settings, the login, the queue and the sessions' end."""
