"""The one reader of days, periods and repeats, for the chat, the tools and the commands."""
