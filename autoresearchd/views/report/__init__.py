"""`report`: the digest, in Markdown and as a page."""
