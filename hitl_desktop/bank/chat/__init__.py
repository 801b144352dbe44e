"""The two assistants that come with the app, and the wording of replies that they share."""
