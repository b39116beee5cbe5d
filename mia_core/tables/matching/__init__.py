"""The release's columns against the real ones. Every fit sees members and holdout pooled."""
