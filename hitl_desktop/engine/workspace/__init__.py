"""One open workspace: an application's tools on a database, with its models and its loop."""
