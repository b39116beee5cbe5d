"""What every layer needs: errors, findings, translation, options, policy, files and threads."""
