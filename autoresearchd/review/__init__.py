"""What the user does with winners: accept, reject or revert them, total them, and split them into branches."""
