"""The only code that runs git. It uses plumbing, which no user setting can reshape."""
