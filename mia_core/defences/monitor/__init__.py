"""The rules that flag extraction, on live requests or on a log."""
